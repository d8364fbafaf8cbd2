import type { VNode } from 'preact';
import { post } from '../api.js';
import { Form } from '../parts/action.js';

export function SignIn({ onDone }: { onDone(): void }): VNode {
  const send = ({ token }: { token?: string }) => post('session', {}, { authorization: `Bearer ${token?.trim()}` });
  return (
    <div class="narrow">
      <h1>This server needs its token</h1>
      <p class="muted">It is the value that DRAGLINE_TOKEN had when the server was started.</p>
      <Form button="Sign in" send={send} onDone={onDone}>
        <label class="wide">
          Token
          <input name="token" type="password" autocomplete="current-password" required />
        </label>
      </Form>
    </div>
  );
}
