// The access token, which lasts as long as the tab.
import { h } from "./dom";

const KEY = "maitre token";

/** The open prompt, which every refused call waits for. */
let prompt: Promise<void> | undefined;

export function storedToken(): string | null {
  return sessionStorage.getItem(KEY);
}

export function forgetToken(): void {
  sessionStorage.removeItem(KEY);
  location.reload();
}

/** Resolves once there is a token to try in place of `refused`. */
export async function askForToken(refused: string | null): Promise<void> {
  if (storedToken() !== refused) return;
  prompt ??= showPrompt(refused !== null).finally(() => (prompt = undefined));
  await prompt;
}

function showPrompt(wasRefused: boolean): Promise<void> {
  sessionStorage.removeItem(KEY);
  // The pattern is what a header can carry.
  const input = h("input", { type: "password", required: true, pattern: "\\s*[!-~]+\\s*" });
  const form = h(
    "form",
    { class: "stack", method: "dialog", autocomplete: "off" },
    h("h2", { id: "token-title" }, "This server needs a token"),
    wasRefused && h("p", { class: "notice bad", role: "alert" }, "That token was refused."),
    h("label", { class: "field" }, h("span", {}, "Token"), input),
    h("p", { class: "muted" }, "It is kept until you close this tab."),
    h("button", { class: "primary" }, "Continue"),
  );
  const dialog = h("dialog", { "aria-labelledby": "token-title" }, form);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve, reject) => {
    form.addEventListener("submit", () => {
      sessionStorage.setItem(KEY, input.value.trim());
      resolve();
    });
    dialog.addEventListener("close", () => {
      dialog.remove();
      reject(new Error("This server needs a token. Reload the page to enter one."));
    });
  });
}
