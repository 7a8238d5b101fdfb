const tokenKey = "reprise.token";

/** Who is asking, and in which namespace. The token lasts as long as the tab. */
export const session = {
  namespace: "default",
  /** @type {Identity | null} */
  identity: null,

  get token() {
    return sessionStorage.getItem(tokenKey) ?? "";
  },
  set token(text) {
    if (text) sessionStorage.setItem(tokenKey, text);
    else sessionStorage.removeItem(tokenKey);
    this.identity = null;
  },
};

/** This only decides what is offered. The server checks each request. */
export function mayOperate() {
  return session.identity?.role === "operate" || session.identity?.role === "admin";
}
