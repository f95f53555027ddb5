// Builds checkpoint-lsp.vsix with the server inside. CHECKPOINT_LSP_BINARY names one that is already built.
import { execFileSync } from "node:child_process";
import { cpSync, rmSync } from "node:fs";
import { extname, join } from "node:path";

import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";

/** @returns {string} the path of the release binary */
function buildServer() {
  const cargo = ["build", "--release", "--locked", "--message-format=json-render-diagnostics"];
  const output = execFileSync("cargo", cargo, { cwd: "../..", encoding: "utf8", stdio: ["ignore", "pipe", "inherit"], maxBuffer: 1 << 26 });
  return output.trim().split("\n").map((line) => JSON.parse(line)).findLast((message) => message.executable).executable;
}

const binary = process.env.CHECKPOINT_LSP_BINARY ?? buildServer();
rmSync("server", { recursive: true, force: true });
cpSync(binary, join("server", extname(binary) === ".exe" ? "checkpoint-lsp.exe" : "checkpoint-lsp"));
await build({ entryPoints: ["src/extension.ts"], outfile: "dist/extension.js", bundle: true, minify: true, platform: "node", external: ["vscode"] });
await createVSIX({ packagePath: "checkpoint-lsp.vsix", target: process.env.VSCODE_TARGET, dependencies: false, skipLicense: true, allowMissingRepository: true });
