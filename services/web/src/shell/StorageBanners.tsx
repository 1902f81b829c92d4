import { HardDrive, ShieldAlert } from 'lucide-preact';
import { api, call } from '../api/client';
import { releaseRequestChanges } from '../state/notices';
import { count } from '../ui/format';
import { useLoad, useNow } from '../ui/load';

const checkEveryMs = 10 * 60_000;

/** Tells an owner wherever they are, because nobody opens the storage page before uploads fail or somebody waits. */
export function StorageBanners() {
  const refresh = [useNow(checkEveryMs), releaseRequestChanges.value];
  // A failure shows nothing, because a lost connection has a banner of its own.
  const storage = useLoad(() => call(api.GET('/storage')), [], refresh).value;
  if (!storage) return null;
  return (
    <>
      {storage.low_space && (
        <p class="banner" role="status">
          <HardDrive /> The server's disk is nearly full. Delete large files or add space.
        </p>
      )}
      {storage.release_request_count > 0 && (
        <p class="banner notice" role="status">
          <ShieldAlert /> {count(storage.release_request_count, 'file waits', 'files wait')} for release.
          <a class="button small" href="/admin/files">
            Review
          </a>
        </p>
      )}
    </>
  );
}
