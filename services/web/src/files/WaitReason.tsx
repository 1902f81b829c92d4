import { useState } from 'preact/hooks';

/** Why a file waits for its check. The server words that for operators, so it is shown only on request. */
export function WaitReason({ reason }: { reason?: string }) {
  const [shown, setShown] = useState(false);
  if (!reason) return null;
  return (
    <>
      {' '}
      <button type="button" class="link" aria-expanded={shown} onClick={() => setShown(!shown)}>
        Why?
      </button>{' '}
      {shown && reason}
    </>
  );
}
