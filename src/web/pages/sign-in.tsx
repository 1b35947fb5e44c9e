import type { ReactNode } from "react";
import { Field, fieldsOf } from "../parts/dialog.tsx";
import { signIn } from "../session.ts";

export function SignIn(): ReactNode {
  return (
    <main className="sign-in">
      <form
        className="card padded stack"
        onSubmit={(event) => {
          event.preventDefault();
          signIn(fieldsOf(event.currentTarget).token ?? "");
        }}
      >
        <img src="/icon.svg" alt="" width="40" height="40" />
        <h1>Sign in to Drover</h1>
        <p>Open the link that the server printed in its terminal, or paste it here.</p>
        <Field label="Link or token">
          <input name="token" type="password" required autoComplete="off" />
        </Field>
        <button type="submit" className="button primary">
          Sign in
        </button>
      </form>
    </main>
  );
}
