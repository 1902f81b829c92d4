import { useEffect, useState } from 'preact/hooks';
import { inBackground, isNotFound, offlineSince } from '../api/client';
import type { Message } from '../api/types';
import { messages } from '../state/stores';

/** A message by its id, fetched if it is not held. It is null if the server does not give it, and undefined until known. */
export function useMessage(id: string | undefined): Message | null | undefined {
  const message = messages.get(id);
  const [missingId, setMissingId] = useState<string>();
  useEffect(() => {
    if (!id || message) return;
    const loading = messages.load(id);
    loading.catch((error: unknown) => isNotFound(error) && setMissingId(id));
    inBackground(loading);
  }, [id, !message, offlineSince.value]);
  return message ?? (id && id === missingId ? null : undefined);
}
