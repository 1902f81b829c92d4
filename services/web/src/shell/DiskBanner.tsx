import { HardDrive } from 'lucide-preact';
import { useEffect, useState } from 'preact/hooks';
import { api, call } from '../api/client';

const checkEveryMs = 10 * 60_000;

/** Warns an owner wherever they are, because nobody opens the storage page before uploads fail. */
export function DiskBanner() {
  const [low, setLow] = useState(false);
  useEffect(() => {
    const check = () =>
      void call(api.GET('/storage')).then(
        (storage) => setLow(storage.low_space),
        () => undefined, // A lost connection has a banner of its own.
      );
    check();
    const timer = setInterval(check, checkEveryMs);
    return () => clearInterval(timer);
  }, []);
  return low ? (
    <p class="banner" role="status">
      <HardDrive /> The server's disk is nearly full. Delete large files or add space.
    </p>
  ) : null;
}
