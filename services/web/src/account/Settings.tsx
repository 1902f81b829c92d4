import { TokenList } from '../admin/lazy';
import { api, call, offlineSince } from '../api/client';
import { InstallSection } from '../app/InstallSection';
import { YourExports } from '../exports/ExportDialog';
import { NotificationSections } from '../notifications/lazy';
import { TimeZoneSetting } from '../people/TimeZoneSetting';
import { fetchMethods } from '../signon/methods';
import { SignInSettings } from '../signon/SignInSettings';
import { me } from '../state/directory';
import { theme, type Theme } from '../state/view';
import { toast } from '../ui/actions';
import { Avatar } from '../ui/Avatar';
import { Screen, Section } from '../ui/controls';
import { Field, Form, Select, type Values } from '../ui/Form';
import { formatMoment } from '../ui/format';
import { NotKept, useLoad } from '../ui/load';
import { PictureChooser } from '../ui/PictureChooser';
import { Logins } from './Logins';
import { PasswordForm } from './PasswordForm';

async function rename(values: Values): Promise<void> {
  await call(
    api.PATCH('/users/{user_id}', {
      params: { path: { user_id: me().id } },
      body: { display_name: values.text('name') },
    }),
  );
  toast('Your name is saved.');
}

export function Settings() {
  const { handle, expires_at: end } = me();
  const { provider_name, passwords = true } = useLoad(fetchMethods, []).value ?? {};
  const ending = end ? ` Your account ends on ${formatMoment(end)}. An owner can change that.` : '';
  return (
    <Screen title="Your settings">
      {!!offlineSince.value && <NotKept>Changing anything here but the theme needs a connection.</NotKept>}
      <Section title="Profile" about={`You are @${handle}.${ending}`}>
        <div class="panel">
          <PictureChooser what="picture" path="/me/avatar" isSet={!!me().avatar_file_id}>
            <Avatar of={me()} />
          </PictureChooser>
          <Form submit="Save name" onSubmit={rename}>
            <Field
              label="Display name"
              name="name"
              pointer="/display_name"
              initial={me().display_name}
              autocomplete="name"
            />
          </Form>
        </div>
      </Section>
      {provider_name && <SignInSettings provider={provider_name} passwords={passwords} />}
      <TimeZoneSetting />
      <Section title="Appearance">
        <div class="panel">
          <Select
            label="Theme"
            name="theme"
            initial={theme.value}
            options={[
              ['system', 'Same as this device'],
              ['light', 'Light'],
              ['dark', 'Dark'],
            ]}
            onChange={(value) => (theme.value = value as Theme)}
          />
        </div>
      </Section>
      <NotificationSections />
      <InstallSection />
      {passwords && (
        <Section title="Password" about="Changing it signs you out everywhere else, and voids unused sign-in links.">
          <div class="panel">
            <PasswordForm />
          </div>
        </Section>
      )}
      <Logins />
      <TokenList of={me()} />
      <YourExports />
    </Screen>
  );
}
