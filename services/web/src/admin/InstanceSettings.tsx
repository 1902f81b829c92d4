import { api, call } from '../api/client';
import { ServerRetention } from '../retention/ServerRetention';
import { Logo } from '../shell/Brand';
import { instance, putInstance } from '../state/instance';
import { toast } from '../ui/actions';
import { Section } from '../ui/controls';
import { Field, Form, type Values } from '../ui/Form';
import { PictureChooser } from '../ui/PictureChooser';

async function rename(values: Values): Promise<void> {
  putInstance(await call(api.PATCH('/instance', { body: { name: values.text('name') } })));
  toast('The name is saved.');
}

export function InstanceSettings() {
  const { name, logo_url } = instance.value;
  return (
    <>
      <Section
        title="Name and logo"
        about="They show in the sidebar, on the browser's tab and on the sign-in page, where anybody can see them. A square logo fits best."
      >
        <div class="panel">
          <PictureChooser what="logo" path="/instance/logo" isSet={!!logo_url}>
            <Logo size={56} />
          </PictureChooser>
          <Form submit="Save name" onSubmit={rename}>
            <Field label="Name" name="name" initial={name} />
          </Form>
        </div>
      </Section>
      <ServerRetention />
    </>
  );
}
