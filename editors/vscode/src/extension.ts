import { commands, type ExtensionContext, window, workspace } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

// The server tells a workflow by its content, and is silent on every other file of these kinds.
const languages = ["wf", "yaml", "json", "markdown"];

let client: LanguageClient | undefined;

export async function activate(context: ExtensionContext): Promise<void> {
  context.subscriptions.push(
    commands.registerCommand("wfc.restart", restart),
    workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration("wfc.path")) {
        await restart();
      }
    }),
  );
  await restart();
}

export async function deactivate(): Promise<void> {
  if (client?.isRunning()) {
    await client.dispose();
  }
}

async function restart(): Promise<void> {
  await deactivate();
  const command = workspace.getConfiguration("wfc").get("path", "wfc");
  const documentSelector = languages.flatMap((language) => [
    { language, scheme: "file" },
    { language, scheme: "untitled" },
  ]);
  client = new LanguageClient("wfc", "wfc", { command, args: ["lsp"] }, { documentSelector });
  try {
    await client.start();
  } catch {
    void window.showErrorMessage(
      `Cannot run "${command} lsp". Install wfc, or name it in the setting wfc.path.`,
    );
  }
}
