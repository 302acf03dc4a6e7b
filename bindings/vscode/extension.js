// Starts `objanim lsp` for the files that it knows.

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @param {vscode.ExtensionContext} context */
exports.activate = async (context) => {
  const command = vscode.workspace.getConfiguration("objanim").get("command", "objanim");
  const documentSelector = [{ scheme: "file", pattern: "**/*.{obj,OBJ,lua,snd,test.toml}" }];
  const client = new LanguageClient("objanim", { command, args: ["lsp"] }, { documentSelector });
  context.subscriptions.push(client);
  await client.start();
};
