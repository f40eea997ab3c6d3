/** What ties the end of a sign-in to the browser that began it. */
export interface SignInSecrets {
  readonly state: string;
  readonly nonce: string;
  readonly verifier: string;
}

export interface IdentityProvider {
  /** Where to send the browser. */
  begin(redirectUri: string): Promise<{ readonly url: string; readonly secrets: SignInSecrets }>;
  /** The verified claims about the person who came back to `callback`. */
  finish(callback: URL, secrets: SignInSecrets): Promise<Readonly<Record<string, unknown>>>;
}
