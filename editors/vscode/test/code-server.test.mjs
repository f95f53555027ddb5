// One process for all, so that the server and the browser are started once.
import "./editing.mjs";
import "./resuming.mjs";
import "./saving.mjs";
