// What many visits never show is loaded on first use.
import { Screen } from '../ui/controls';
import { Dialog } from '../ui/Dialog';
import { lazy } from '../ui/lazy';

export const ChannelFiles = lazy(
  async () => (await import('./ChannelFiles')).ChannelFiles,
  (notice) => <Screen title="Files">{notice}</Screen>,
);

export const TextDialog = lazy(
  async () => (await import('./TextDialog')).TextDialog,
  (notice) => <Dialog title="Not loaded yet">{notice}</Dialog>,
);

export const TextPreview = lazy(async () => (await import('./TextPreview')).TextPreview);
