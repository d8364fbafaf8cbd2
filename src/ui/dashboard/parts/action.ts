import { useState } from 'preact/hooks';

export interface Action {
  isBusy: boolean;
  error: string | null;
  perform(work: () => Promise<unknown>): Promise<void>;
  /** A handler for a form's submit event. */
  submit(work: (fields: Record<string, string | undefined>) => Promise<unknown>): (event: SubmitEvent) => void;
}

/** The state of a request that changes something. `onDone` is called if it succeeds. */
export function useAction(onDone: () => void): Action {
  const [state, setState] = useState<Pick<Action, 'isBusy' | 'error'>>({ isBusy: false, error: null });
  const perform: Action['perform'] = async (work) => {
    setState({ isBusy: true, error: null });
    const error = await work().then(
      () => null,
      (fault: Error) => fault.message,
    );
    setState({ isBusy: false, error });
    if (error === null) onDone();
  };
  const submit: Action['submit'] = (work) => (event) => {
    event.preventDefault();
    const fields = Object.fromEntries(new FormData(event.currentTarget as HTMLFormElement)) as Record<string, string>;
    void perform(() => work(fields));
  };
  return { ...state, perform, submit };
}
