-- Lets a plugin manager load the Neovim plugin from the repository's address. The plugin itself is in editors/nvim.
local repository = vim.fn.fnamemodify(debug.getinfo(1, "S").source:sub(2), ":p:h:h")
vim.opt.runtimepath:append(repository .. "/editors/nvim")
dofile(repository .. "/editors/nvim/plugin/checkpoint.lua")
