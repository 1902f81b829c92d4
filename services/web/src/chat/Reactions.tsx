import { SmilePlus } from 'lucide-preact';
import { api } from '../api/client';
import type { Message } from '../api/types';
import { rightsIn } from '../state/access';
import { request } from '../ui/actions';
import { Popover } from '../ui/Popover';

const common = '👍 👎 ❤️ 😄 😂 🎉 🙏 👀 ✅ ❌ 🤔 😮 😢 🔥 🚀 💯 👏 🙌 💡 ⚠️ 🐛 ☕ 👋 🤝'.split(' ');

function toggle(message: Message, emoji: string): void {
  const route = '/messages/{message_id}/reactions/{emoji}';
  const params = { path: { message_id: message.id, emoji } };
  request(message.my_reactions?.includes(emoji) ? api.DELETE(route, { params }) : api.PUT(route, { params }));
}

export function Reactions({ message }: { message: Message }) {
  if (!message.reactions.length) return null;
  const { write } = rightsIn(message.channel_id);
  return (
    <div class="reactions">
      {message.reactions.map(({ emoji, count }) => (
        <button
          key={emoji}
          disabled={!write}
          aria-pressed={!!message.my_reactions?.includes(emoji)}
          onClick={() => toggle(message, emoji)}
        >
          {emoji} <span>{count}</span>
        </button>
      ))}
    </div>
  );
}

/** As many as `.emoji-grid` has in its style. */
const columns = 8;

function moveInGrid(event: KeyboardEvent, buttons: HTMLElement[]): void {
  const step = { ArrowRight: 1, ArrowLeft: -1, ArrowDown: columns, ArrowUp: -columns }[event.key];
  const current = buttons.findIndex((button) => button === event.target);
  if (!step || current < 0) return;
  event.preventDefault();
  buttons.at((current + step) % buttons.length)?.focus();
}

export function ReactionPicker({ message }: { message: Message }) {
  return (
    <Popover role="dialog" label="React" face={<SmilePlus />} onKeyDown={moveInGrid}>
      <div class="emoji-grid">
        {common.map((emoji) => (
          <button key={emoji} onClick={() => toggle(message, emoji)}>
            {emoji}
          </button>
        ))}
      </div>
      <input
        aria-label="Another emoji"
        placeholder="Or type any emoji"
        onInput={({ currentTarget: input }) => {
          const typed = [...new Intl.Segmenter().segment(input.value)].find(({ segment }) =>
            /\p{Extended_Pictographic}|\p{Regional_Indicator}/u.test(segment),
          );
          if (!typed) return;
          toggle(message, typed.segment);
          input.closest<HTMLElement>('[popover]')?.hidePopover();
        }}
      />
    </Popover>
  );
}
