import type { VNode } from 'preact';
import { post } from '../api.js';
import { useAction } from '../parts/action.js';
import { Notice } from '../parts/frames.js';

export function SignIn({ onDone }: { onDone(): void }): VNode {
  const { submit, error, isBusy } = useAction(onDone);
  const signIn = submit(({ token }) => post('session', {}, { authorization: `Bearer ${token?.trim()}` }));
  return (
    <div class="narrow">
      <h1>This server needs its token</h1>
      <p class="muted">It is the value that DRAGLINE_TOKEN had when the server was started.</p>
      <form class="card form" onSubmit={signIn}>
        <label class="wide">
          Token
          <input name="token" type="password" autocomplete="current-password" required />
        </label>
        {error && <Notice tone="broken">{error}</Notice>}
        <footer>
          <button type="submit" class="button primary" disabled={isBusy}>
            Sign in
          </button>
        </footer>
      </form>
    </div>
  );
}
