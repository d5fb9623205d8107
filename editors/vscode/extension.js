// VS Code starts a language server only from an extension. This one does nothing else.

const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

// The server passes over a YAML file that is no spec.
const FILES = ["**/*.yaml", "**/opgen_baseline.txt", "**/op_plugin/**/*.{cpp,py}", "**/{kernels,csrc}/**"];

let client;

exports.activate = () => {
  const [command, ...args] = workspace.getConfiguration("opgen").get("command");
  const documentSelector = FILES.map((pattern) => ({ scheme: "file", pattern }));
  client = new LanguageClient("opgen", { command, args }, { documentSelector });
  return client.start();
};

exports.deactivate = () => client?.stop();
