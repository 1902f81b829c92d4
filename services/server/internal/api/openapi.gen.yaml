openapi: 3.1.0
info:
  title: Bothy API
  version: "1"
  license: {name: Apache-2.0, identifier: Apache-2.0}
  description: |
    A chat server where people and agents work together.

    Members are snake_case, ids are UUIDv7, times are RFC 3339 in UTC, and no
    member of an answer is ever `null`. Unknown members, duplicate keys, invalid UTF-8 and
    U+0000 are refused with 400. Errors are `application/problem+json`.
    Whatever the caller may not read answers 404, exactly like something that
    does not exist.

    Extensions: `x-action` is the permission that an operation checks,
    `x-rate-class` names its `ratelimit.*` keys, `x-timeout` marks transfers
    and long polls, `x-secret` an answer that is never stored,
    and `x-cleaned` a text that is cleaned instead of refused.
servers:
  - url: /api/v1
security:
  - bearer: []
  - cookie: []
tags:
  - {name: People, description: "People, owners and groups."}
  - {name: Bots, description: "Agents, apps and tokens."}
  - {name: Rights, description: Grants and the audit log.}
  - {name: Structure, description: "Spaces, channels and forum tags."}
  - {name: Threads, description: Threads and forum posts.}
  - {name: Messages, description: Sending and reading.}
  - {name: Personal, description: "Drafts, read states and mentions."}
  - {name: Notifications, description: Web Push and quiet time.}
  - {name: Files, description: Uploads and downloads.}
  - {name: Sync, description: The event log.}
  - {name: Runs, description: What an agent polls for and works on.}
  - {name: Automations, description: Hooks and schedules.}
  - {name: Exports, description: Copies of a channel or of a person's data.}

paths:
  /me:
    get:
      operationId: getMe
      tags: [People]
      summary: Who the token belongs to
      x-action: self.read
      x-rate-class: read
      responses:
        "200":
          description: The caller.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Principal"}
        default: {$ref: "#/components/responses/Problem"}
  /me/password:
    get:
      operationId: getPasswordStatus
      tags: [People]
      summary: See whether you have a password, and what a new one needs
      x-action: self.read
      x-rate-class: read
      responses:
        "200":
          description: The status.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/PasswordStatus"}
        default: {$ref: "#/components/responses/Problem"}
    put:
      operationId: setPassword
      tags: [People]
      summary: Set or change your password
      description: >-
        Needs the login cookie, and `current_password` if there is one. Ends the
        person's other logins and unused sign-in links. 403 with reason
        `login_required` for a token, and for a first password from a login that
        is older than `auth.link_ttl`.
      x-action: self.update
      x-rate-class: write
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/PasswordChange"}
      responses:
        "204":
          description: The password is set.
        default: {$ref: "#/components/responses/Problem"}
  /me/identity:
    get:
      operationId: getMyIdentity
      tags: [People]
      summary: See which account at the provider is linked to you
      x-action: self.update
      x-rate-class: read
      responses:
        "200":
          description: The status.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/IdentityStatus"}
        default: {$ref: "#/components/responses/Problem"}
    post:
      operationId: linkIdentity
      tags: [People]
      summary: Begin to link your account at the provider
      description: >-
        Takes the same proof as `setPassword`, and goes on like `startOidc`. The
        browser must still have this login when it comes back.
      x-action: self.update
      x-rate-class: write
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/IdentityLink"}
      responses:
        "200":
          description: Where to send the browser.
          headers:
            Set-Cookie: {$ref: "#/components/headers/SetFlowCookie"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/OidcRedirect"}
        default: {$ref: "#/components/responses/Problem"}
  /me/logins:
    get:
      operationId: listLogins
      tags: [People]
      summary: List the browsers in which you are signed in
      x-action: self.update
      x-rate-class: read
      parameters:
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Limit"}
      responses:
        "200":
          description: Logins, oldest first.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/BrowserLoginList"}
        default: {$ref: "#/components/responses/Problem"}
  /me/logins/{login_id}:
    parameters:
      - {$ref: "#/components/parameters/LoginIdPath"}
    delete:
      operationId: endLogin
      tags: [People]
      summary: Sign out one of your browsers
      description: >-
        Its sockets close. Tokens that were made there stay.
      x-action: self.update
      x-rate-class: write
      responses:
        "204":
          description: The login has ended.
        default: {$ref: "#/components/responses/Problem"}
  /me/sign-in-notices:
    get:
      operationId: listSignInNotices
      tags: [People]
      summary: See when an owner's sign-in link for you was used
      description: >-
        A login does not get the notice about itself, and one that rests on
        such a link alone gets none.
      x-action: self.update
      x-rate-class: read
      parameters:
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Limit"}
      responses:
        "200":
          description: Notices that are not dismissed, oldest first.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/SignInNoticeList"}
        default: {$ref: "#/components/responses/Problem"}
  /me/sign-in-notices/{notice_id}:
    parameters:
      - {$ref: "#/components/parameters/NoticeIdPath"}
    delete:
      operationId: dismissSignInNotice
      tags: [People]
      summary: Dismiss a sign-in notice
      description: >-
        403 with reason `login_required` for a token, for the login that the
        notice is about, and for one that rests on an owner's link alone.
      x-action: self.update
      x-rate-class: write
      responses:
        "204":
          description: The notice is gone.
        default: {$ref: "#/components/responses/Problem"}
  /me/avatar:
    put:
      operationId: setAvatar
      tags: [People]
      summary: Upload your picture
      description: >-
        A JPEG, PNG, GIF or WebP image as the raw body. It passes the same check
        as an attachment and then becomes `avatar_file_id`, which everyone who
        is signed in can read, except for guests who do not see you.
      x-action: self.update
      x-rate-class: upload
      x-timeout: transfer
      requestBody:
        required: true
        content:
          application/octet-stream:
            schema: {type: string, format: binary}
      responses:
        "201":
          description: The file.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/File"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteAvatar
      tags: [People]
      summary: Remove your picture
      x-action: self.update
      x-rate-class: write
      responses:
        "204":
          description: There is no picture.
        default: {$ref: "#/components/responses/Problem"}
  /me/time-zone:
    put:
      operationId: setTimeZone
      tags: [People]
      summary: Set your time zone
      description: >-
        Whoever sees you sees it too, and the days of your searches follow it.
        The zone that is set already changes nothing.
      x-action: self.update
      x-rate-class: write
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/TimeZonePut"}
      responses:
        "200":
          description: The caller.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Principal"}
        default: {$ref: "#/components/responses/Problem"}
  /instance:
    get:
      operationId: getInstance
      tags: [Structure]
      summary: The name and the logo of the instance
      description: Needs no credential, because the sign-in page shows them.
      security: []
      x-rate-class: anonymous
      responses:
        "200":
          description: The instance.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Instance"}
        default: {$ref: "#/components/responses/Problem"}
    patch:
      operationId: updateInstance
      tags: [Structure]
      summary: Rename the instance
      x-action: instance.manage
      x-rate-class: write
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/InstanceUpdate"}
      responses:
        "200":
          description: The instance.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Instance"}
        default: {$ref: "#/components/responses/Problem"}
  /instance/logo:
    get:
      operationId: downloadLogo
      tags: [Structure]
      summary: Download the logo
      description: >-
        The small thumbnail of the uploaded picture, or 404 if there is none.
        Needs no credential.
      security: []
      x-rate-class: anonymous
      parameters:
        - name: v
          in: query
          description: Ignored. It gives each logo a `logo_url` of its own.
          schema: {type: string, maxLength: 64}
      responses:
        "200":
          description: The bytes.
          content:
            "*/*":
              schema: {type: string, format: binary}
        "206":
          description: The requested range.
          content:
            "*/*":
              schema: {type: string, format: binary}
        "304":
          description: The cached copy is current.
        default: {$ref: "#/components/responses/Problem"}
    put:
      operationId: setLogo
      tags: [Structure]
      summary: Upload the logo
      description: >-
        A JPEG, PNG, GIF or WebP image as the raw body. It passes the same check
        as an attachment and then becomes the logo, which anybody can read.
      x-action: instance.manage
      x-rate-class: upload
      x-timeout: transfer
      requestBody:
        required: true
        content:
          application/octet-stream:
            schema: {type: string, format: binary}
      responses:
        "201":
          description: The file.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/File"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteLogo
      tags: [Structure]
      summary: Remove the logo
      x-action: instance.manage
      x-rate-class: write
      responses:
        "204":
          description: There is no logo.
        default: {$ref: "#/components/responses/Problem"}
  /auth/methods:
    get:
      operationId: getSignInMethods
      tags: [People]
      summary: See how people sign in
      security: []
      x-rate-class: anonymous
      responses:
        "200":
          description: The methods.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/SignInMethods"}
        default: {$ref: "#/components/responses/Problem"}
  /auth/oidc/start:
    post:
      operationId: startOidc
      tags: [People]
      summary: Begin to sign in through the provider
      description: >-
        The provider sends the browser back to the page `/oidc/callback`, which
        calls `finishOidc`. 503 with reason `provider_unavailable` while the
        provider does not answer.
      security: []
      x-rate-class: anonymous
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/OidcStart"}
      responses:
        "200":
          description: Where to send the browser.
          headers:
            Set-Cookie: {$ref: "#/components/headers/SetFlowCookie"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/OidcRedirect"}
        default: {$ref: "#/components/responses/Problem"}
  /auth/oidc/finish:
    post:
      operationId: finishOidc
      tags: [People]
      summary: Finish signing in through the provider
      description: >-
        Needs the cookie from the start, works once, and sets the login cookie.
        A refusal has the reason `flow_unusable`, `provider_refused`,
        `provider_unavailable`, `group_required`, `identity_unknown`,
        `identity_resembles_person`, `identity_taken` or `account_closed`, or
        that of the link that it began with. It leaves that link unused.
      security: []
      x-rate-class: anonymous
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/OidcFinish"}
      responses:
        "200":
          description: The person, and where to go on.
          headers:
            Set-Cookie: {$ref: "#/components/headers/SetCookie"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/OidcResult"}
        default: {$ref: "#/components/responses/Problem"}
  /auth/login:
    post:
      operationId: login
      tags: [People]
      summary: Sign in with a password
      description: >-
        Sets the login cookie. A wrong password and an unknown handle both give
        401, and repeated failures 429. While `auth.passwords` is false, whatever
        signs in with a password or sets one gets 403 with reason `passwords_off`.
      security: []
      x-rate-class: anonymous
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Login"}
      responses:
        "200":
          description: The person.
          headers:
            Set-Cookie: {$ref: "#/components/headers/SetCookie"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Principal"}
        default: {$ref: "#/components/responses/Problem"}
  /auth/logout:
    post:
      operationId: logout
      tags: [People]
      summary: Sign out
      x-action: self.read
      x-rate-class: write
      responses:
        "204":
          description: The login of this cookie has ended.
          headers:
            Set-Cookie: {$ref: "#/components/headers/SetCookie"}
        default: {$ref: "#/components/responses/Problem"}
  /auth/link:
    post:
      operationId: inspectSignInLink
      tags: [People]
      summary: See what a sign-in link is for
      description: >-
        410 `gone` for a link that is used, expired or unknown.
      security: []
      x-rate-class: anonymous
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/SignInLinkToken"}
      responses:
        "200":
          description: The link. It is not used up.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/SignInLinkInfo"}
        default: {$ref: "#/components/responses/Problem"}
  /auth/redeem:
    post:
      operationId: redeemSignInLink
      tags: [People]
      summary: Use a sign-in link
      description: >-
        Works once, and sets the login cookie. With `password` it replaces the
        password and ends all other logins, and an owner's link then also removes the
        person's link to the provider of single sign-on. Without, the login ends with the
        token that made the link, and with its maker's ownership. The link for
        the first owner also needs `handle`. 410 `gone` for a link that is used,
        expired, void or unknown.
      security: []
      x-rate-class: anonymous
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Redeem"}
      responses:
        "200":
          description: The person.
          headers:
            Set-Cookie: {$ref: "#/components/headers/SetCookie"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Principal"}
        default: {$ref: "#/components/responses/Problem"}
  /users:
    get:
      operationId: listUsers
      tags: [People]
      summary: List people
      description: >-
        For people, and for apps with the scope `users:read`. A guest gets only
        the people with whom they share a channel.
      x-action: user.list
      x-rate-class: read
      parameters:
        - name: q
          in: query
          description: >-
            Only people with a word in their name or handle that starts with
            each word of this, ignoring case and accents. The answer is one
            page, with the best match first and disabled people last.
          schema: {type: string, maxLength: 200}
        - name: ids
          in: query
          description: Only these, separated by commas. Other ids than those of visible people are left out.
          explode: false
          schema: {type: array, maxItems: 100, items: {$ref: "#/components/schemas/Id"}}
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Limit"}
      responses:
        "200":
          description: People, oldest first.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/PrincipalList"}
        default: {$ref: "#/components/responses/Problem"}
    post:
      operationId: createUser
      tags: [People]
      summary: Create a person
      description: >-
        Owners only. 409 `conflict` with reason `handle_taken` if a person,
        agent or app has the handle.
      x-action: user.manage
      x-rate-class: write
      parameters:
        - {$ref: "#/components/parameters/IdempotencyKey"}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/PrincipalCreate"}
      responses:
        "201":
          description: The person.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Principal"}
        default: {$ref: "#/components/responses/Problem"}
  /users/{user_id}:
    parameters:
      - {$ref: "#/components/parameters/UserIdPath"}
    get:
      operationId: getUser
      tags: [People]
      summary: Get a person
      x-action: user.read
      x-rate-class: read
      responses:
        "200":
          description: The person.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Principal"}
        default: {$ref: "#/components/responses/Problem"}
    patch:
      operationId: updateUser
      tags: [People]
      summary: Change a person
      description: >-
        People change their own `display_name`, and all else takes an owner.
        409 `conflict` with reason `handle_taken`, or with `owner_unlimited` if
        an owner would become a guest or get an end.
      x-action: user.update
      x-rate-class: write
      parameters:
        - {$ref: "#/components/parameters/IfMatch"}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/UserUpdate"}
      responses:
        "200":
          description: The person.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Principal"}
        default: {$ref: "#/components/responses/Problem"}
  /users/{user_id}/disable:
    parameters:
      - {$ref: "#/components/parameters/UserIdPath"}
    post:
      operationId: disableUser
      tags: [People]
      summary: Disable a person
      description: >-
        Revokes their tokens for good. 409 `last_owner` for the last active
        owner.
      x-action: user.manage
      x-rate-class: write
      parameters:
        - {$ref: "#/components/parameters/IfMatch"}
        - {$ref: "#/components/parameters/IdempotencyKey"}
      responses:
        "200":
          description: The person.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Principal"}
        default: {$ref: "#/components/responses/Problem"}
  /users/{user_id}/enable:
    parameters:
      - {$ref: "#/components/parameters/UserIdPath"}
    post:
      operationId: enableUser
      tags: [People]
      summary: Enable a person again
      description: >-
        409 `invalid_state_transition` with reason `account_ended` while their
        `expires_at` lies in the past. A former owner comes back as a colleague.
      x-action: user.manage
      x-rate-class: write
      parameters:
        - {$ref: "#/components/parameters/IfMatch"}
        - {$ref: "#/components/parameters/IdempotencyKey"}
      responses:
        "200":
          description: The person.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Principal"}
        default: {$ref: "#/components/responses/Problem"}
  /users/{user_id}/erase:
    parameters:
      - {$ref: "#/components/parameters/UserIdPath"}
    post:
      operationId: eraseUser
      tags: [People]
      summary: Erase a disabled person
      description: >-
        Owners only, and for good. The name goes at once, and the rest follows in
        the background. A repeat changes nothing, but `delete` can follow `keep`.
        409 with reason `not_disabled`, with `not_a_person` for an agent or an app,
        and with `erased` for `keep` after `delete`.
      x-action: user.manage
      x-rate-class: write
      parameters:
        - {$ref: "#/components/parameters/IdempotencyKey"}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/ErasureCreate"}
      responses:
        "202":
          description: The erasure.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Erasure"}
        default: {$ref: "#/components/responses/Problem"}
  /users/{user_id}/erasure:
    parameters:
      - {$ref: "#/components/parameters/UserIdPath"}
    get:
      operationId: getErasure
      tags: [People]
      summary: See how far an erasure is
      description: >-
        Owners only. 404 for a person who has not been erased.
      x-action: user.manage
      x-rate-class: read
      responses:
        "200":
          description: The erasure.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Erasure"}
        default: {$ref: "#/components/responses/Problem"}
  /users/{user_id}/erasure/preview:
    parameters:
      - {$ref: "#/components/parameters/UserIdPath"}
    get:
      operationId: previewErasure
      tags: [People]
      summary: Count what would go with the messages of a person
      description: >-
        Owners only. It counts in all channels and direct conversations.
      x-action: user.manage
      x-rate-class: write
      responses:
        "200":
          description: The counts.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ErasurePreview"}
        default: {$ref: "#/components/responses/Problem"}
  /users/{user_id}/sign-in-links:
    parameters:
      - {$ref: "#/components/parameters/UserIdPath"}
    post:
      operationId: createSignInLink
      tags: [People]
      summary: Make a sign-in link for a person
      description: >-
        Whoever has the link can sign in as the person once, within
        `auth.link_ttl`. It replaces their earlier links and is audited, and the
        person is told when it is used. It ends with the token that made it and
        with its maker's ownership. 403 with reason `login_required` if a token
        with an end asks for a link for an owner, or if a login from another
        owner's link asks for one for someone else.
      x-action: user.manage
      x-rate-class: write
      x-secret: true
      parameters:
        - {$ref: "#/components/parameters/IdempotencyKey"}
      responses:
        "201":
          description: The link.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/SignInLink"}
        default: {$ref: "#/components/responses/Problem"}
  /newcomers:
    get:
      operationId: listNewcomers
      tags: [People]
      summary: List the imported people who have not signed in yet
      description: Owners only. Disabled people are left out.
      x-action: user.manage
      x-rate-class: read
      parameters:
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Limit"}
      responses:
        "200":
          description: Newcomers, in the order of their import.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/NewcomerList"}
        default: {$ref: "#/components/responses/Problem"}
  /newcomers/sign-in-links:
    post:
      operationId: createNewcomerLinks
      tags: [People]
      summary: Make sign-in links for many imported people
      description: >-
        Each is a link as `createSignInLink` makes it, with the same refusals,
        but works for `auth.newcomer_link_ttl`. Whoever is no newcomer is left
        out of the answer.
      x-action: user.manage
      x-rate-class: write
      x-secret: true
      parameters:
        - {$ref: "#/components/parameters/IdempotencyKey"}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/NewcomerLinksCreate"}
      responses:
        "201":
          description: The links.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/NewcomerLinks"}
        default: {$ref: "#/components/responses/Problem"}
  /invitations:
    get:
      operationId: listInvitations
      tags: [People]
      summary: List invitations
      description: Owners only.
      x-action: user.manage
      x-rate-class: read
      parameters:
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Limit"}
      responses:
        "200":
          description: Invitations, also those that have ended, newest first.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/InvitationList"}
        default: {$ref: "#/components/responses/Problem"}
    post:
      operationId: createInvitation
      tags: [People]
      summary: Make a link with which several people can join
      description: >-
        Owners only. It is revoked with the token that made it and with its
        maker's ownership, and ends no later than that token or the accounts that
        it makes. 403 with reason `login_required` for a login from another
        owner's link.
      x-action: user.manage
      x-rate-class: write
      x-secret: true
      parameters:
        - {$ref: "#/components/parameters/IdempotencyKey"}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/InvitationCreate"}
      responses:
        "201":
          description: The invitation, with `url` and `token`.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Invitation"}
        default: {$ref: "#/components/responses/Problem"}
  /invitations/{invitation_id}/revoke:
    parameters:
      - name: invitation_id
        in: path
        required: true
        schema: {$ref: "#/components/schemas/Id"}
    post:
      operationId: revokeInvitation
      tags: [People]
      summary: Revoke an invitation
      description: Owners only. Those who have joined stay.
      x-action: user.manage
      x-rate-class: write
      responses:
        "204":
          description: It admits nobody more.
        default: {$ref: "#/components/responses/Problem"}
  /auth/invitation:
    post:
      operationId: inspectInvitation
      tags: [People]
      summary: See what an invitation offers
      description: >-
        410 `gone` with reason `invitation_expired`, `invitation_used_up`,
        `invitation_revoked` or `invitation_unknown`.
      security: []
      x-rate-class: anonymous
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/SignInLinkToken"}
      responses:
        "200":
          description: The invitation works. No use is counted.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/InvitationInfo"}
        default: {$ref: "#/components/responses/Problem"}
  /auth/join:
    post:
      operationId: acceptInvitation
      tags: [People]
      summary: Create your account with an invitation
      description: >-
        Sets the login cookie. 409 with reason `handle_taken` if anyone has the
        handle, and 410 as for `inspectInvitation`. A refusal counts no use.
        Repeated with the same handle and password, it signs in to the account
        that it made, and counts no second use.
      security: []
      x-rate-class: anonymous
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/InvitationAccept"}
      responses:
        "200":
          description: The person.
          headers:
            Set-Cookie: {$ref: "#/components/headers/SetCookie"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Principal"}
        default: {$ref: "#/components/responses/Problem"}
  /users/{user_id}/identity:
    parameters:
      - {$ref: "#/components/parameters/UserIdPath"}
    delete:
      operationId: unlinkIdentity
      tags: [People]
      summary: Unlink a person from their account at the provider
      description: >-
        For oneself, with the login cookie, or as an owner. Ends the person's
        other logins, and the memberships that claims gave. 409 with reason
        `last_way_in` for one's own, unless one can sign in with a password.
      x-action: user.update
      x-rate-class: write
      responses:
        "204":
          description: The link is removed.
        default: {$ref: "#/components/responses/Problem"}
  /identities:
    get:
      operationId: listIdentities
      tags: [People]
      summary: List who is linked to an account at the provider
      x-action: user.manage
      x-rate-class: read
      parameters:
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Limit"}
      responses:
        "200":
          description: Identities, the oldest person first.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/IdentityList"}
        default: {$ref: "#/components/responses/Problem"}
  /owners:
    get:
      operationId: listOwners
      tags: [People]
      summary: List the owners
      x-action: user.list
      x-rate-class: read
      parameters:
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Limit"}
      responses:
        "200":
          description: Owners, oldest first.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/PrincipalList"}
        default: {$ref: "#/components/responses/Problem"}
    post:
      operationId: addOwner
      tags: [People]
      summary: Make a person an owner
      description: >-
        409 `conflict` with reason `owner_unlimited` for a guest and for an
        account with an end.
      x-action: user.manage
      x-rate-class: write
      parameters:
        - {$ref: "#/components/parameters/IdempotencyKey"}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/UserRef"}
      responses:
        "200":
          description: The person.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Principal"}
        default: {$ref: "#/components/responses/Problem"}
  /owners/{user_id}:
    parameters:
      - {$ref: "#/components/parameters/UserIdPath"}
    delete:
      operationId: removeOwner
      tags: [People]
      summary: Take the owner role away
      description: >-
        409 `last_owner` for the last active owner.
      x-action: user.manage
      x-rate-class: write
      responses:
        "204":
          description: The person is no owner.
        default: {$ref: "#/components/responses/Problem"}
  /groups:
    get:
      operationId: listGroups
      tags: [People]
      summary: List groups
      description: >-
        The built-in group `everyone` holds all active people but guests. A
        guest gets only the groups that they are in.
      x-action: user.list
      x-rate-class: read
      parameters:
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Limit"}
      responses:
        "200":
          description: Groups, oldest first.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/GroupList"}
        default: {$ref: "#/components/responses/Problem"}
    post:
      operationId: createGroup
      tags: [People]
      summary: Create a group
      description: >-
        409 `conflict` with reason `name_taken` if the name exists in any case.
      x-action: group.manage
      x-rate-class: write
      parameters:
        - {$ref: "#/components/parameters/IdempotencyKey"}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/GroupName"}
      responses:
        "201":
          description: The group.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Group"}
        default: {$ref: "#/components/responses/Problem"}
  /groups/{group_id}:
    parameters:
      - {$ref: "#/components/parameters/GroupIdPath"}
    patch:
      operationId: updateGroup
      tags: [People]
      summary: Rename a group
      x-action: group.manage
      x-rate-class: write
      parameters:
        - {$ref: "#/components/parameters/IfMatch"}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/GroupName"}
      responses:
        "200":
          description: The group.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Group"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteGroup
      tags: [People]
      summary: Delete a group
      description: >-
        Revokes its grants. 409 `conflict` with reason `built_in_group` for
        `everyone`.
      x-action: group.manage
      x-rate-class: write
      parameters:
        - {$ref: "#/components/parameters/IfMatch"}
      responses:
        "204":
          description: The group is gone.
        default: {$ref: "#/components/responses/Problem"}
  /groups/{group_id}/members:
    parameters:
      - {$ref: "#/components/parameters/GroupIdPath"}
    get:
      operationId: listGroupMembers
      tags: [People]
      summary: List the members of a group
      x-action: user.list
      x-rate-class: read
      parameters:
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Limit"}
      responses:
        "200":
          description: People, oldest first.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/PrincipalList"}
        default: {$ref: "#/components/responses/Problem"}
    post:
      operationId: addGroupMember
      tags: [People]
      summary: Add a person to a group
      x-action: group.manage
      x-rate-class: write
      parameters:
        - {$ref: "#/components/parameters/IdempotencyKey"}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/UserRef"}
      responses:
        "204":
          description: The person is a member.
        default: {$ref: "#/components/responses/Problem"}
  /groups/{group_id}/members/{user_id}:
    parameters:
      - {$ref: "#/components/parameters/GroupIdPath"}
      - {$ref: "#/components/parameters/UserIdPath"}
    delete:
      operationId: removeGroupMember
      tags: [People]
      summary: Remove a person from a group
      x-action: group.manage
      x-rate-class: write
      responses:
        "204":
          description: The person is no member.
        default: {$ref: "#/components/responses/Problem"}
  /agents:
    get:
      operationId: listAgents
      tags: [Bots]
      summary: List agents
      description: >-
        Owners see all agents, others those that have `write` in a channel they
        read.
      x-action: agent.list
      x-rate-class: read
      parameters:
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Limit"}
      responses:
        "200":
          description: Agents, oldest first.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/AgentList"}
        default: {$ref: "#/components/responses/Problem"}
    post:
      operationId: createAgent
      tags: [Bots]
      summary: Create an agent
      x-action: agent.manage
      x-rate-class: write
      parameters:
        - {$ref: "#/components/parameters/IdempotencyKey"}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/AgentCreate"}
      responses:
        "201":
          description: The agent.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Agent"}
        default: {$ref: "#/components/responses/Problem"}
  /agents/{agent_id}:
    parameters:
      - {$ref: "#/components/parameters/AgentIdPath"}
    get:
      operationId: getAgent
      tags: [Bots]
      summary: Get an agent
      x-action: agent.read
      x-rate-class: read
      responses:
        "200":
          description: The agent.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Agent"}
        default: {$ref: "#/components/responses/Problem"}
    patch:
      operationId: updateAgent
      tags: [Bots]
      summary: Change, disable or enable an agent
      description: >-
        Disabling revokes its tokens for good and ends its active runs.
      x-action: agent.manage
      x-rate-class: write
      parameters:
        - {$ref: "#/components/parameters/IfMatch"}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/AgentUpdate"}
      responses:
        "200":
          description: The agent.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Agent"}
        default: {$ref: "#/components/responses/Problem"}
  /apps:
    get:
      operationId: listApps
      tags: [Bots]
      summary: List apps
      x-action: app.manage
      x-rate-class: read
      parameters:
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Limit"}
      responses:
        "200":
          description: Apps, oldest first.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/PrincipalList"}
        default: {$ref: "#/components/responses/Problem"}
    post:
      operationId: createApp
      tags: [Bots]
      summary: Create an app
      x-action: app.manage
      x-rate-class: write
      parameters:
        - {$ref: "#/components/parameters/IdempotencyKey"}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/PrincipalCreate"}
      responses:
        "201":
          description: The app.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Principal"}
        default: {$ref: "#/components/responses/Problem"}
  /apps/{app_id}:
    parameters:
      - {$ref: "#/components/parameters/AppIdPath"}
    patch:
      operationId: updateApp
      tags: [Bots]
      summary: Change, disable or enable an app
      description: >-
        Disabling revokes its tokens for good.
      x-action: app.manage
      x-rate-class: write
      parameters:
        - {$ref: "#/components/parameters/IfMatch"}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/AppUpdate"}
      responses:
        "200":
          description: The app.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Principal"}
        default: {$ref: "#/components/responses/Problem"}
  /principals/{principal_id}/tokens:
    parameters:
      - {$ref: "#/components/parameters/PrincipalIdPath"}
    get:
      operationId: listTokens
      tags: [Bots]
      summary: List tokens that are not revoked
      description: >-
        For the person they belong to, and for owners.
      x-action: token.manage
      x-rate-class: read
      parameters:
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Limit"}
      responses:
        "200":
          description: Tokens without their secrets, oldest first.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/TokenList"}
        default: {$ref: "#/components/responses/Problem"}
    post:
      operationId: createToken
      tags: [Bots]
      summary: Create a token
      description: >-
        People create their own tokens, owners those of agents and apps. The
        secret is shown once: repeating an `Idempotency-Key` answers 409
        `conflict` with reason `secret_not_replayable`. A token that is made
        with a token ends with that one at the latest.
      x-action: token.create
      x-rate-class: write
      x-secret: true
      parameters:
        - {$ref: "#/components/parameters/IdempotencyKey"}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/TokenCreate"}
      responses:
        "201":
          description: The token with its secret.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Token"}
        default: {$ref: "#/components/responses/Problem"}
  /tokens:
    get:
      operationId: listAllTokens
      tags: [Bots]
      summary: List the tokens of all principals
      x-action: user.manage
      x-rate-class: read
      parameters:
        - name: created_by
          in: query
          description: Only tokens that this person made.
          schema: {$ref: "#/components/schemas/Id"}
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Limit"}
      responses:
        "200":
          description: Tokens that are not revoked, oldest first.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/TokenList"}
        default: {$ref: "#/components/responses/Problem"}
  /tokens/{token_id}:
    parameters:
      - {$ref: "#/components/parameters/TokenIdPath"}
    delete:
      operationId: revokeToken
      tags: [Bots]
      summary: Revoke a token
      description: >-
        Also ends the tokens and sign-in links that were made with it, and
        whatever depends on those.
      x-action: token.manage
      x-rate-class: write
      responses:
        "204":
          description: The token no longer works.
        default: {$ref: "#/components/responses/Problem"}
  /grants:
    get:
      operationId: listGrants
      tags: [Rights]
      summary: List grants in force
      description: >-
        Owners may list all. Others name a target on which they hold `manage`.
      x-action: grant.manage
      x-rate-class: read
      parameters:
        - name: target_kind
          in: query
          description: Only grants on this kind of target.
          schema: {$ref: "#/components/schemas/TargetKind"}
        - name: target_id
          in: query
          description: Only grants on this space or channel. Needs `target_kind`.
          schema: {$ref: "#/components/schemas/Id"}
        - name: subject_id
          in: query
          description: Only grants to this principal or group.
          schema: {$ref: "#/components/schemas/Id"}
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Limit"}
      responses:
        "200":
          description: Grants, oldest first.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/GrantList"}
        default: {$ref: "#/components/responses/Problem"}
    post:
      operationId: createGrant
      tags: [Rights]
      summary: Grant rights
      description: >-
        Owners grant anything. A holder of `manage` grants people and groups at
        most what they hold on that target, for at most as long. Agents and apps
        can get at most `write` and `upload`.
      x-action: grant.manage
      x-rate-class: write
      parameters:
        - {$ref: "#/components/parameters/IdempotencyKey"}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/GrantCreate"}
      responses:
        "201":
          description: The grant.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Grant"}
        default: {$ref: "#/components/responses/Problem"}
  /grants/preview:
    post:
      operationId: previewGrant
      tags: [Rights]
      summary: See whether a grant would change anything
      description: >-
        Takes and checks the same body as creating the grant, and stores nothing.
      x-action: grant.manage
      x-rate-class: read
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/GrantCreate"}
      responses:
        "200":
          description: What the subject holds without the grant.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/GrantPreview"}
        default: {$ref: "#/components/responses/Problem"}
  /grants/{grant_id}/revoke:
    parameters:
      - {$ref: "#/components/parameters/GrantIdPath"}
    post:
      operationId: revokeGrant
      tags: [Rights]
      summary: Revoke a grant
      description: >-
        Binds on every node with the next request. Repeating it changes nothing.
      x-action: grant.manage
      x-rate-class: write
      parameters:
        - {$ref: "#/components/parameters/IdempotencyKey"}
      responses:
        "200":
          description: The revoked grant.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Grant"}
        default: {$ref: "#/components/responses/Problem"}
  /audit:
    get:
      operationId: listAudit
      tags: [Rights]
      summary: Read the audit log
      x-action: audit.read
      x-rate-class: read
      parameters:
        - name: action
          in: query
          description: Only entries with this action.
          schema: {type: string, maxLength: 100}
        - name: areas
          in: query
          description: Only actions whose part before the dot is one of these, separated by commas.
          explode: false
          schema: {type: array, maxItems: 20, items: {type: string, maxLength: 100}}
        - name: involving
          in: query
          description: Only entries that have this id as their actor, their target or a detail.
          schema: {$ref: "#/components/schemas/Id"}
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Limit"}
      responses:
        "200":
          description: Entries, newest first.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/AuditList"}
        default: {$ref: "#/components/responses/Problem"}
  /spaces:
    get:
      operationId: listSpaces
      tags: [Structure]
      summary: List the spaces that the caller can see
      x-action: space.list
      x-rate-class: read
      parameters:
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Limit"}
      responses:
        "200":
          description: Spaces, oldest first.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/SpaceList"}
        default: {$ref: "#/components/responses/Problem"}
    post:
      operationId: createSpace
      tags: [Structure]
      summary: Create a space
      description: >-
        409 `conflict` with reason `name_taken` if the name exists in any case.
      x-action: space.manage
      x-rate-class: write
      parameters:
        - {$ref: "#/components/parameters/IdempotencyKey"}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/SpaceCreate"}
      responses:
        "201":
          description: The space.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Space"}
        default: {$ref: "#/components/responses/Problem"}
  /spaces/{space_id}:
    parameters:
      - {$ref: "#/components/parameters/SpaceIdPath"}
    get:
      operationId: getSpace
      tags: [Structure]
      summary: Get a space
      x-action: space.read
      x-rate-class: read
      responses:
        "200":
          description: The space.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Space"}
        default: {$ref: "#/components/responses/Problem"}
    patch:
      operationId: updateSpace
      tags: [Structure]
      summary: Change a space
      x-action: space.manage
      x-rate-class: write
      parameters:
        - {$ref: "#/components/parameters/IfMatch"}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/SpaceUpdate"}
      responses:
        "200":
          description: The space.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Space"}
        default: {$ref: "#/components/responses/Problem"}
  /spaces/{space_id}/channels:
    parameters:
      - {$ref: "#/components/parameters/SpaceIdPath"}
    get:
      operationId: listChannels
      tags: [Structure]
      summary: List the readable channels of a space
      x-action: space.read
      x-rate-class: read
      parameters:
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Limit"}
      responses:
        "200":
          description: Channels, oldest first.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ChannelList"}
        default: {$ref: "#/components/responses/Problem"}
    post:
      operationId: createChannel
      tags: [Structure]
      summary: Create a channel
      description: >-
        The creator of a private channel is granted their space rights on it.
        409 `conflict` with reason `name_taken` if a channel that the caller can
        read has the name.
      x-action: channel.create
      x-rate-class: write
      parameters:
        - {$ref: "#/components/parameters/IdempotencyKey"}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/ChannelCreate"}
      responses:
        "201":
          description: The channel.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Channel"}
        default: {$ref: "#/components/responses/Problem"}
  /channels/{channel_id}:
    parameters:
      - {$ref: "#/components/parameters/ChannelIdPath"}
    get:
      operationId: getChannel
      tags: [Structure]
      summary: Get a channel
      x-action: channel.read
      x-rate-class: read
      responses:
        "200":
          description: The channel.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Channel"}
        default: {$ref: "#/components/responses/Problem"}
    patch:
      operationId: updateChannel
      tags: [Structure]
      summary: Change a channel
      description: >-
        Needs `manage`; only owners change the operator. Whoever makes a channel
        private is granted their space rights on it.
      x-action: channel.update
      x-rate-class: write
      parameters:
        - {$ref: "#/components/parameters/IfMatch"}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/ChannelUpdate"}
      responses:
        "200":
          description: The channel.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Channel"}
        default: {$ref: "#/components/responses/Problem"}
  /channels/{channel_id}/retention-preview:
    parameters:
      - {$ref: "#/components/parameters/ChannelIdPath"}
    get:
      operationId: previewChannelRetention
      tags: [Structure]
      summary: See what a period would remove from a channel
      description: >-
        Needs `manage`.
      x-action: channel.update
      x-rate-class: read
      parameters:
        - {$ref: "#/components/parameters/RetentionDays"}
      responses:
        "200":
          description: What would go. Nothing is changed.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/RetentionPreview"}
        default: {$ref: "#/components/responses/Problem"}
  /spaces/{space_id}/retention-preview:
    parameters:
      - {$ref: "#/components/parameters/SpaceIdPath"}
    get:
      operationId: previewSpaceRetention
      tags: [Structure]
      summary: See what a period would remove from a space
      description: >-
        For owners. It counts the channels that have no period of their own.
      x-action: space.manage
      x-rate-class: read
      parameters:
        - {$ref: "#/components/parameters/RetentionDays"}
      responses:
        "200":
          description: What would go. Nothing is changed.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/RetentionPreview"}
        default: {$ref: "#/components/responses/Problem"}
  /retention/direct-preview:
    get:
      operationId: previewDirectRetention
      tags: [Structure]
      summary: See what a period would remove from direct conversations
      description: >-
        For owners, before the operator sets `retention.direct_days`.
      x-action: instance.manage
      x-rate-class: read
      parameters:
        - {$ref: "#/components/parameters/RetentionDays"}
      responses:
        "200":
          description: What would go. Nothing is changed.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/RetentionPreview"}
        default: {$ref: "#/components/responses/Problem"}
  /retention:
    get:
      operationId: getRetention
      tags: [Structure]
      summary: See the periods that the configuration sets
      description: >-
        For owners.
      x-action: instance.manage
      x-rate-class: read
      responses:
        "200":
          description: The periods.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Retention"}
        default: {$ref: "#/components/responses/Problem"}
  /channels/{channel_id}/access:
    parameters:
      - {$ref: "#/components/parameters/ChannelIdPath"}
    get:
      operationId: listChannelAccess
      tags: [Rights]
      summary: See who can read a channel, and why
      description: >-
        For people who can read the channel. A guest gets only their own
        `reasons`.
      x-action: access.read
      x-rate-class: read
      parameters:
        - name: level
          in: query
          description: Only those who hold at least this level.
          schema: {$ref: "#/components/schemas/Level"}
        - name: capability
          in: query
          description: Only those who hold this capability.
          schema: {$ref: "#/components/schemas/Capability"}
        - name: principal_id
          in: query
          description: Only this principal.
          schema: {$ref: "#/components/schemas/Id"}
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Limit"}
      responses:
        "200":
          description: Active principals with their rights, oldest first.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/AccessList"}
        default: {$ref: "#/components/responses/Problem"}
  /channels/{channel_id}/mentionable:
    parameters:
      - {$ref: "#/components/parameters/ChannelIdPath"}
    get:
      operationId: listMentionable
      tags: [People]
      summary: Complete a mention
      description: >-
        For people who can read the channel. Offers the people who read it and
        the agents who write in it.
      x-action: access.read
      x-rate-class: read
      parameters:
        - name: q
          in: query
          description: What has been typed after the `@`. It matches like `q` of listUsers, and may be empty.
          schema: {type: string, maxLength: 200}
        - {$ref: "#/components/parameters/Limit"}
      responses:
        "200":
          description: Whoever has exactly that handle, then agents, then people, and the caller last.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/PrincipalRefList"}
        default: {$ref: "#/components/responses/Problem"}
  /channels/{channel_id}/pins:
    parameters:
      - {$ref: "#/components/parameters/ChannelIdPath"}
    get:
      operationId: listPins
      tags: [Messages]
      summary: List the pinned messages of a channel
      x-action: message.read
      x-rate-class: read
      parameters:
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Limit"}
      responses:
        "200":
          description: Messages, newest first.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/MessageList"}
        default: {$ref: "#/components/responses/Problem"}
  /dms:
    post:
      operationId: openDM
      tags: [Structure]
      summary: Open a direct conversation
      description: >-
        The members are the caller and the people named, or one agent that has
        `direct_messages` and that the caller may start in some channel. They
        never change. Nobody else can read it, not even an owner.
      x-action: dm.open
      x-rate-class: write
      parameters:
        - {$ref: "#/components/parameters/IdempotencyKey"}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/DMCreate"}
      responses:
        "201":
          description: The new conversation.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Channel"}
        "200":
          description: The conversation that these people already have.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Channel"}
        default: {$ref: "#/components/responses/Problem"}
  /me/dms:
    get:
      operationId: listDMs
      tags: [Structure]
      summary: List your direct conversations
      x-action: dm.open
      x-rate-class: read
      parameters:
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Limit"}
      responses:
        "200":
          description: Channels of kind `dm`, oldest first.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ChannelList"}
        default: {$ref: "#/components/responses/Problem"}
  /channels/{channel_id}/tags:
    parameters:
      - {$ref: "#/components/parameters/ChannelIdPath"}
    get:
      operationId: listTags
      tags: [Structure]
      summary: List the tags of a forum
      x-action: channel.read
      x-rate-class: read
      parameters:
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Limit"}
      responses:
        "200":
          description: Tags, oldest first.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/TagList"}
        default: {$ref: "#/components/responses/Problem"}
    post:
      operationId: createTag
      tags: [Structure]
      summary: Add a tag to a forum
      x-action: tag.manage
      x-rate-class: write
      parameters:
        - {$ref: "#/components/parameters/IdempotencyKey"}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/TagName"}
      responses:
        "201":
          description: The tag.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Tag"}
        default: {$ref: "#/components/responses/Problem"}
  /channels/{channel_id}/tags/{tag_id}:
    parameters:
      - {$ref: "#/components/parameters/ChannelIdPath"}
      - {$ref: "#/components/parameters/TagIdPath"}
    patch:
      operationId: updateTag
      tags: [Structure]
      summary: Rename a tag
      x-action: tag.manage
      x-rate-class: write
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/TagName"}
      responses:
        "200":
          description: The tag.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Tag"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteTag
      tags: [Structure]
      summary: Delete a tag and take it off all posts
      x-action: tag.manage
      x-rate-class: write
      responses:
        "204":
          description: The tag is gone.
        default: {$ref: "#/components/responses/Problem"}
  /channels/{channel_id}/threads:
    parameters:
      - {$ref: "#/components/parameters/ChannelIdPath"}
    get:
      operationId: listThreads
      tags: [Threads]
      summary: List the threads of a channel
      description: >-
        The main thread is not listed; the channel names it.
      x-action: thread.read
      x-rate-class: read
      parameters:
        - name: state
          in: query
          description: Only threads in this state.
          schema: {$ref: "#/components/schemas/ThreadState"}
        - name: tag_id
          in: query
          description: Only posts with this tag.
          schema: {$ref: "#/components/schemas/Id"}
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Limit"}
      responses:
        "200":
          description: Threads, newest first.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ThreadList"}
        default: {$ref: "#/components/responses/Problem"}
    post:
      operationId: createThread
      tags: [Threads]
      summary: Open a thread or a forum post
      description: >-
        In a text channel a thread needs a parent from the main thread, and a
        parent has one thread (409 `conflict`, reason `thread_exists`). A forum
        post needs `first_message`. In a direct conversation with an agent, a
        thread without a parent is a fresh session. With `first_message`, its
        `client_msg_id` makes the request safe to repeat.
      x-action: thread.create
      x-rate-class: send
      parameters:
        - {$ref: "#/components/parameters/IdempotencyKey"}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/ThreadCreate"}
      responses:
        "201":
          description: The thread.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ThreadCreated"}
        "200":
          description: A repeat. Nothing was stored.
          headers:
            Idempotent-Replay: {$ref: "#/components/headers/IdempotentReplay"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ThreadCreated"}
        default: {$ref: "#/components/responses/Problem"}
  /threads/{thread_id}:
    parameters:
      - {$ref: "#/components/parameters/ThreadIdPath"}
    get:
      operationId: getThread
      tags: [Threads]
      summary: Get a thread
      x-action: thread.read
      x-rate-class: read
      responses:
        "200":
          description: The thread.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Thread"}
        default: {$ref: "#/components/responses/Problem"}
    patch:
      operationId: updateThread
      tags: [Threads]
      summary: Change the title or the tags
      description: >-
        For the creator of the thread and for holders of `manage`.
      x-action: thread.update
      x-rate-class: write
      parameters:
        - {$ref: "#/components/parameters/IfMatch"}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/ThreadUpdate"}
      responses:
        "200":
          description: The thread.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Thread"}
        default: {$ref: "#/components/responses/Problem"}
  /threads/{thread_id}/close:
    parameters:
      - {$ref: "#/components/parameters/ThreadIdPath"}
    post:
      operationId: closeThread
      tags: [Threads]
      summary: Close a thread
      description: >-
        The next message reopens it. 409 `invalid_state_transition` for a main
        thread.
      x-action: thread.close
      x-rate-class: write
      parameters:
        - {$ref: "#/components/parameters/IfMatch"}
        - {$ref: "#/components/parameters/IdempotencyKey"}
      responses:
        "200":
          description: The thread.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Thread"}
        default: {$ref: "#/components/responses/Problem"}
  /threads/{thread_id}/reopen:
    parameters:
      - {$ref: "#/components/parameters/ThreadIdPath"}
    post:
      operationId: reopenThread
      tags: [Threads]
      summary: Reopen a thread
      x-action: thread.close
      x-rate-class: write
      parameters:
        - {$ref: "#/components/parameters/IfMatch"}
        - {$ref: "#/components/parameters/IdempotencyKey"}
      responses:
        "200":
          description: The thread.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Thread"}
        default: {$ref: "#/components/responses/Problem"}
  /threads/{thread_id}/move:
    parameters:
      - {$ref: "#/components/parameters/ThreadIdPath"}
    post:
      operationId: moveThread
      tags: [Threads]
      summary: Move a thread to another channel
      description: >-
        Needs `manage` on both channels. Its messages, files and runs go along;
        its tags do not. A text channel gets the system line `thread.moved`,
        unless the thread hangs under one of its messages. 409 `invalid_state_transition` for a main thread.
      x-action: thread.move
      x-rate-class: write
      parameters:
        - {$ref: "#/components/parameters/IfMatch"}
        - {$ref: "#/components/parameters/IdempotencyKey"}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/ThreadMove"}
      responses:
        "200":
          description: The thread.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Thread"}
        default: {$ref: "#/components/responses/Problem"}
  /threads/{thread_id}/draft:
    parameters:
      - {$ref: "#/components/parameters/ThreadIdPath"}
    get:
      operationId: getDraft
      tags: [Personal]
      summary: Get your draft
      x-action: personal.update
      x-rate-class: read
      responses:
        "200":
          description: The draft, which is empty if there is none.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Draft"}
        default: {$ref: "#/components/responses/Problem"}
    put:
      operationId: putDraft
      tags: [Personal]
      summary: Save your draft
      description: >-
        A draft without text, files and quote is discarded. With `revision`, the
        write is refused with 412 if the stored draft is not among `replaces`,
        and a late or repeated one changes nothing and gets the draft as it
        stands. Files in a draft are kept past `file.unattached_ttl`.
      x-action: personal.update
      x-rate-class: write
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/DraftPut"}
      responses:
        "200":
          description: The draft.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Draft"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteDraft
      tags: [Personal]
      summary: Discard your draft
      x-action: personal.update
      x-rate-class: write
      responses:
        "204":
          description: There is no draft.
        default: {$ref: "#/components/responses/Problem"}
  /saved-texts:
    get:
      operationId: listSavedTexts
      tags: [Personal]
      summary: List your saved texts
      x-action: saved_text.use
      x-rate-class: read
      parameters:
        - name: channel_id
          in: query
          description: Adds the texts of this channel.
          schema: {$ref: "#/components/schemas/Id"}
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Limit"}
      responses:
        "200":
          description: Saved texts, oldest first.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/SavedTextList"}
        default: {$ref: "#/components/responses/Problem"}
    post:
      operationId: createSavedText
      tags: [Personal]
      summary: Save a text for yourself or for a channel
      x-action: saved_text.use
      x-rate-class: write
      parameters:
        - {$ref: "#/components/parameters/IdempotencyKey"}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/SavedTextCreate"}
      responses:
        "201":
          description: The saved text.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/SavedText"}
        default: {$ref: "#/components/responses/Problem"}
  /saved-texts/{saved_text_id}:
    parameters:
      - name: saved_text_id
        in: path
        required: true
        schema: {$ref: "#/components/schemas/Id"}
    patch:
      operationId: updateSavedText
      tags: [Personal]
      summary: Change a saved text
      description: A text of a channel is changed by its author, or by those who manage the channel.
      x-action: saved_text.use
      x-rate-class: write
      parameters:
        - {$ref: "#/components/parameters/IfMatch"}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/SavedTextUpdate"}
      responses:
        "200":
          description: The saved text.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/SavedText"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteSavedText
      tags: [Personal]
      summary: Delete a saved text
      description: A text of a channel is changed by its author, or by those who manage the channel.
      x-action: saved_text.use
      x-rate-class: write
      parameters:
        - {$ref: "#/components/parameters/IfMatch"}
      responses:
        "204":
          description: The text is gone.
        default: {$ref: "#/components/responses/Problem"}
  /threads/{thread_id}/follow:
    parameters:
      - {$ref: "#/components/parameters/ThreadIdPath"}
    put:
      operationId: putFollow
      tags: [Personal]
      summary: Follow a thread, or stop
      description: >-
        Later replies in a followed thread reach your inbox. A main thread gives 409.
      x-action: personal.update
      x-rate-class: write
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/FollowPut"}
      responses:
        "200":
          description: The read state.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ReadState"}
        default: {$ref: "#/components/responses/Problem"}

  /channels/{channel_id}/notifications:
    parameters:
      - {$ref: "#/components/parameters/ChannelIdPath"}
    put:
      operationId: putNotificationLevel
      tags: [Personal]
      summary: Say how much of a channel reaches your inbox
      description: >-
        `all` concerns later messages. `none` also hides the items that are there.
      x-action: personal.update
      x-rate-class: write
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/NotificationLevelPut"}
      responses:
        "200":
          description: Your preferences for the channel.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ChannelPreferences"}
        default: {$ref: "#/components/responses/Problem"}

  /channels/{channel_id}/star:
    parameters:
      - {$ref: "#/components/parameters/ChannelIdPath"}
    put:
      operationId: putStar
      tags: [Personal]
      summary: Star a channel, or stop
      description: >-
        Only you see your stars.
      x-action: personal.update
      x-rate-class: write
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/StarPut"}
      responses:
        "200":
          description: Your preferences for the channel.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ChannelPreferences"}
        default: {$ref: "#/components/responses/Problem"}

  /channels/{channel_id}/membership:
    parameters:
      - {$ref: "#/components/parameters/ChannelIdPath"}
    put:
      operationId: putMembership
      tags: [Personal]
      summary: Join or leave a channel
      description: >-
        It decides what your sidebar holds, and changes no right.
      x-action: personal.update
      x-rate-class: write
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/MembershipPut"}
      responses:
        "200":
          description: Your preferences for the channel.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ChannelPreferences"}
        default: {$ref: "#/components/responses/Problem"}

  /me/inbox:
    get:
      operationId: listInbox
      tags: [Personal]
      summary: List what is for you
      description: >-
        The first page begins with the open cards that you can answer, which do
        not count against `limit`. The other items follow, the newest first.
      x-action: personal.list
      x-rate-class: read
      parameters:
        - {name: unread, in: query, description: Only unread items., schema: {type: boolean}}
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Limit"}
      responses:
        "200":
          description: A page of the inbox.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/InboxPage"}
        default: {$ref: "#/components/responses/Problem"}

  /me/inbox/read:
    post:
      operationId: markInboxRead
      tags: [Personal]
      summary: Mark items of your inbox as read
      description: >-
        It moves the read state of each item's thread up to its message. Open
        cards stay unread.
      x-action: personal.list
      x-rate-class: write
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/InboxRead"}
      responses:
        "204": {description: They are read.}
        default: {$ref: "#/components/responses/Problem"}

  /push/key:
    get:
      operationId: getPushKey
      tags: [Notifications]
      summary: Get the key with which a browser subscribes
      description: >-
        409 with reason `push_unavailable` if `notify.enabled` is off, or if
        people reach the server neither over https nor on loopback.
      x-action: self.update
      x-rate-class: read
      responses:
        "200":
          description: The key. It never changes.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/PushKey"}
        default: {$ref: "#/components/responses/Problem"}

  /me/push-subscriptions:
    get:
      operationId: listPushSubscriptions
      tags: [Notifications]
      summary: List the devices that get your notifications
      x-action: self.update
      x-rate-class: read
      parameters:
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Limit"}
      responses:
        "200":
          description: Subscriptions, oldest first.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/PushSubscriptionList"}
        default: {$ref: "#/components/responses/Problem"}
    post:
      operationId: createPushSubscription
      tags: [Notifications]
      summary: Have your notifications pushed to a device
      description: >-
        The subscription ends with the login or token of this request. It takes
        the place of the login's earlier one, and of another person's with the
        same endpoint. An endpoint that you have already keeps its `id`, so the
        request is safe to repeat. 409 with reason `push_unavailable` as for
        getPushKey, and with `too_many_subscriptions` beyond
        `notify.max_subscriptions`.
      x-action: self.update
      x-rate-class: write
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/PushSubscriptionCreate"}
      responses:
        "201":
          description: The subscription.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/PushSubscription"}
        default: {$ref: "#/components/responses/Problem"}

  /me/push-subscriptions/{subscription_id}:
    parameters:
      - {$ref: "#/components/parameters/SubscriptionIdPath"}
    delete:
      operationId: deletePushSubscription
      tags: [Notifications]
      summary: Stop pushing to a device
      x-action: self.update
      x-rate-class: write
      responses:
        "204": {description: The subscription has ended.}
        default: {$ref: "#/components/responses/Problem"}

  /me/push-subscriptions/{subscription_id}/test:
    parameters:
      - {$ref: "#/components/parameters/SubscriptionIdPath"}
    post:
      operationId: testPushSubscription
      tags: [Notifications]
      summary: Push a test to a device
      description: >-
        It is sent at once and only once, also in quiet time. 409 with reason
        `push_unavailable` as for getPushKey.
      x-action: self.update
      x-rate-class: write
      responses:
        "200":
          description: What the push service made of it.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/PushTestResult"}
        default: {$ref: "#/components/responses/Problem"}

  /me/notification-settings:
    get:
      operationId: getNotificationSettings
      tags: [Notifications]
      summary: See your quiet time, and what notifications show
      x-action: self.update
      x-rate-class: read
      responses:
        "200":
          description: The settings.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/NotificationSettings"}
        default: {$ref: "#/components/responses/Problem"}
    patch:
      operationId: updateNotificationSettings
      tags: [Notifications]
      summary: Set quiet time, pause notifications, or hide their text
      x-action: self.update
      x-rate-class: write
      parameters:
        - {$ref: "#/components/parameters/IfMatch"}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/NotificationSettingsUpdate"}
      responses:
        "200":
          description: The settings.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/NotificationSettings"}
        default: {$ref: "#/components/responses/Problem"}

  /me/drafts:
    get:
      operationId: listDrafts
      tags: [Personal]
      summary: List your drafts in readable threads
      x-action: personal.list
      x-rate-class: read
      parameters:
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Limit"}
      responses:
        "200":
          description: Drafts, by thread.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/DraftList"}
        default: {$ref: "#/components/responses/Problem"}
  /threads/{thread_id}/read-state:
    parameters:
      - {$ref: "#/components/parameters/ThreadIdPath"}
    get:
      operationId: getReadState
      tags: [Personal]
      summary: See how far you have read
      x-action: personal.update
      x-rate-class: read
      responses:
        "200":
          description: The read state.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ReadState"}
        default: {$ref: "#/components/responses/Problem"}
    put:
      operationId: putReadState
      tags: [Personal]
      summary: Say how far you have read
      description: >-
        A lower number than before is ignored unless `mark_unread` is set, so a
        slow device cannot undo another. A number beyond the newest message is
        lowered to it.
      x-action: personal.update
      x-rate-class: write
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/ReadStatePut"}
      responses:
        "200":
          description: The read state.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ReadState"}
        default: {$ref: "#/components/responses/Problem"}
  /threads/{thread_id}/messages:
    parameters:
      - {$ref: "#/components/parameters/ThreadIdPath"}
    get:
      operationId: listThreadMessages
      tags: [Messages]
      summary: Read the history of a thread
      description: >-
        Takes at most one of the three positions. Without one it answers the
        newest messages.
      x-action: message.read
      x-rate-class: read
      parameters:
        - name: before_seq
          in: query
          description: Messages before this `thread_seq`.
          schema: {type: integer, format: int64, minimum: 0, maximum: 9007199254740991}
          x-go-type-skip-optional-pointer: false
        - name: after_seq
          in: query
          description: Messages after this `thread_seq`.
          schema: {type: integer, format: int64, minimum: 0, maximum: 9007199254740991}
          x-go-type-skip-optional-pointer: false
        - name: around_seq
          in: query
          description: This message and those on both sides.
          schema: {type: integer, format: int64, minimum: 0, maximum: 9007199254740991}
          x-go-type-skip-optional-pointer: false
        - {$ref: "#/components/parameters/Limit"}
      responses:
        "200":
          description: Messages in ascending order.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/MessagePage"}
        default: {$ref: "#/components/responses/Problem"}
    post:
      operationId: createMessage
      tags: [Messages]
      summary: Send a message
      description: >-
        Stored exactly once per author and `client_msg_id`: the same request
        again answers 200, a different one 422 `idempotency_key_reuse`. The
        answer follows the durable commit. A message reopens a closed thread. If
        it triggers an agent, the invocation waits for the check, the text and
        the transcript of its author's files, until `file.invocation_hold_max` or
        `voice.transcript_hold_max` has passed.
      x-action: message.create
      x-rate-class: send
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/MessageCreate"}
      responses:
        "201":
          description: The message.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Message"}
        "200":
          description: A repeat. Nothing was stored.
          headers:
            Idempotent-Replay: {$ref: "#/components/headers/IdempotentReplay"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Message"}
        default: {$ref: "#/components/responses/Problem"}
  /messages/{message_id}:
    parameters:
      - {$ref: "#/components/parameters/MessageIdPath"}
    get:
      operationId: getMessage
      tags: [Messages]
      summary: Get a message
      x-action: message.read
      x-rate-class: read
      responses:
        "200":
          description: The message.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Message"}
        default: {$ref: "#/components/responses/Problem"}
    patch:
      operationId: editMessage
      tags: [Messages]
      summary: Edit your message
      description: >-
        Keeps the text before as a revision, resolves mentions again and
        triggers no agent. 409 `invalid_state_transition` unless it is an
        undeleted `text` message.
      x-action: message.edit
      x-rate-class: send
      parameters:
        - {$ref: "#/components/parameters/IfMatch"}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/MessageEdit"}
      responses:
        "200":
          description: The message.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Message"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteMessage
      tags: [Messages]
      summary: Delete a message
      description: >-
        For the author and for holders of `manage`. Removes the text, the
        revisions and the files from every place that holds them. Repeating it
        changes nothing.
      x-action: message.delete
      x-rate-class: write
      parameters:
        - {$ref: "#/components/parameters/IfMatch"}
      responses:
        "204":
          description: The message is a tombstone.
        default: {$ref: "#/components/responses/Problem"}
  /messages/{message_id}/revisions:
    parameters:
      - {$ref: "#/components/parameters/MessageIdPath"}
    get:
      operationId: listRevisions
      tags: [Messages]
      summary: List the earlier texts of a message
      x-action: message.read
      x-rate-class: read
      parameters:
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Limit"}
      responses:
        "200":
          description: Revisions, oldest first.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/RevisionList"}
        default: {$ref: "#/components/responses/Problem"}
  /messages/{message_id}/reactions/{emoji}:
    parameters:
      - {$ref: "#/components/parameters/MessageIdPath"}
      - {$ref: "#/components/parameters/EmojiPath"}
    put:
      operationId: addReaction
      tags: [Messages]
      summary: React to a message
      description: >-
        A message takes up to `message.max_reactions` different emoji.
      x-action: message.react
      x-rate-class: write
      responses:
        "204":
          description: The reaction is there.
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: removeReaction
      tags: [Messages]
      summary: Take your reaction back
      x-action: message.react
      x-rate-class: write
      responses:
        "204":
          description: The reaction is not there.
        default: {$ref: "#/components/responses/Problem"}
  /messages/{message_id}/pin:
    parameters:
      - {$ref: "#/components/parameters/MessageIdPath"}
    put:
      operationId: pinMessage
      tags: [Messages]
      summary: Pin a message
      description: >-
        Needs `manage`, or membership in a direct conversation.
      x-action: message.pin
      x-rate-class: write
      responses:
        "204":
          description: The message is pinned.
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: unpinMessage
      tags: [Messages]
      summary: Unpin a message
      x-action: message.pin
      x-rate-class: write
      responses:
        "204":
          description: The message is not pinned.
        default: {$ref: "#/components/responses/Problem"}
  /me/mentions:
    get:
      operationId: listMentions
      tags: [Personal]
      summary: List the readable messages that mention you
      x-action: message.list
      x-rate-class: read
      parameters:
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Limit"}
      responses:
        "200":
          description: Messages, newest first.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/MessageList"}
        default: {$ref: "#/components/responses/Problem"}
  /search:
    get:
      operationId: search
      tags: [Messages]
      summary: Search messages and file names
      description: >-
        Finds messages that hold every word of the query, ignoring case and
        accents. A word also matches as the start of a longer one; words in
        double quotes match as an exact phrase, and parts without a space
        between them must be adjacent. `-word` excludes. `from:handle`,
        `in:channel`, `has:file`, `before:2027-03-04` and `after:2027-03-04`
        filter. One that cannot be used is 400 at `#query/q`.
      x-action: message.list
      x-rate-class: read
      parameters:
        - name: q
          in: query
          description: The words to find, with exclusions and filters.
          schema: {type: string, maxLength: 1000}
          required: true
        - name: channel_id
          in: query
          description: Only this channel.
          schema: {$ref: "#/components/schemas/Id"}
        - name: author_id
          in: query
          description: Only this author.
          schema: {$ref: "#/components/schemas/Id"}
        - name: has_file
          in: query
          description: Only messages with, or without, attachments.
          schema: {type: boolean}
          x-go-type-skip-optional-pointer: false
        - name: before
          in: query
          description: Only messages sent before this time.
          schema: {$ref: "#/components/schemas/Time"}
        - name: after
          in: query
          description: Only messages sent after this time.
          schema: {$ref: "#/components/schemas/Time"}
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Limit"}
      responses:
        "200":
          description: Hits, newest first.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/SearchResult"}
        default: {$ref: "#/components/responses/Problem"}
  /channels/{channel_id}/files:
    parameters:
      - {$ref: "#/components/parameters/ChannelIdPath"}
    post:
      operationId: uploadFile
      tags: [Files]
      summary: Upload a file in one request
      description: >-
        The raw body is the file. The checks are those of createUpload.
      x-action: file.upload
      x-rate-class: upload
      x-timeout: transfer
      parameters:
        - name: name
          in: query
          description: Cleaned like the name in createUpload.
          schema: {type: string, x-cleaned: true}
          required: true
        - {$ref: "#/components/parameters/IdempotencyKey"}
      requestBody:
        required: true
        content:
          application/octet-stream:
            schema: {type: string, format: binary}
      responses:
        "201":
          description: The file, waiting for its check.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/File"}
        default: {$ref: "#/components/responses/Problem"}
  /channels/{channel_id}/uploads:
    parameters:
      - {$ref: "#/components/parameters/ChannelIdPath"}
    post:
      operationId: createUpload
      tags: [Files]
      summary: Announce a file
      description: >-
        Checks, in this order: rights; size (413); denied types (415, reason
        `file_type_denied`); quota (409, reason `quota_exceeded`); open uploads
        (429); free space (503, reason `storage_full`).
      x-action: file.upload
      x-rate-class: upload
      parameters:
        - {$ref: "#/components/parameters/IdempotencyKey"}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/UploadCreate"}
      responses:
        "201":
          description: Where to send the parts.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/UploadSession"}
        default: {$ref: "#/components/responses/Problem"}
  /uploads/{file_id}:
    parameters:
      - {$ref: "#/components/parameters/FileIdPath"}
    get:
      operationId: getUpload
      tags: [Files]
      summary: See which parts have arrived
      description: >-
        410 `gone` once the upload was aborted or has expired.
      x-action: file.upload
      x-rate-class: upload
      responses:
        "200":
          description: The confirmed parts.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/UploadState"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: abortUpload
      tags: [Files]
      summary: Abort an upload
      description: >-
        Deletes the parts and fails the file. 409 `invalid_state_transition`
        after completion.
      x-action: file.delete
      x-rate-class: write
      responses:
        "204":
          description: The upload has ended.
        default: {$ref: "#/components/responses/Problem"}
  /uploads/{file_id}/parts/{part_number}:
    parameters:
      - {$ref: "#/components/parameters/FileIdPath"}
      - {$ref: "#/components/parameters/PartNumberPath"}
    put:
      operationId: uploadPart
      tags: [Files]
      summary: Send one part
      description: >-
        Parts may arrive in any order and in parallel. A wrong length or digest
        is 400 with `part_digest_mismatch` and stores nothing. A confirmed part
        answers 200 again for the same digest, and 409 with reason
        `part_conflict` for another.
      x-action: file.upload
      x-rate-class: upload
      x-timeout: transfer
      parameters:
        - name: Content-Digest
          in: header
          description: Required. The SHA-256 of the part as RFC 9530 writes it, `sha-256=:<base64>:`.
          schema: {type: string}
      requestBody:
        required: true
        content:
          application/octet-stream:
            schema: {type: string, format: binary}
      responses:
        "200":
          description: The part is stored.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/UploadPartResult"}
        default: {$ref: "#/components/responses/Problem"}
  /uploads/{file_id}/complete:
    parameters:
      - {$ref: "#/components/parameters/FileIdPath"}
    post:
      operationId: completeUpload
      tags: [Files]
      summary: Complete an upload
      description: >-
        Queues the check of size, SHA-256, type and malware. The file can be
        attached at once. Missing parts give 409 with reason `upload_incomplete`
        and their numbers in `detail`.
      x-action: file.upload
      x-rate-class: upload
      parameters:
        - {$ref: "#/components/parameters/IdempotencyKey"}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/UploadComplete"}
      responses:
        "200":
          description: The file.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/File"}
        default: {$ref: "#/components/responses/Problem"}
  /files:
    get:
      operationId: listFiles
      tags: [Files]
      summary: List the files that you can read
      x-action: file.list
      x-rate-class: read
      parameters:
        - name: channel_id
          in: query
          description: Only files in this channel.
          schema: {$ref: "#/components/schemas/Id"}
        - name: q
          in: query
          description: Only names that contain this text, in any case.
          schema: {type: string, maxLength: 255}
        - name: scan_status
          in: query
          description: Only files in this state. `error` lists the quarantine.
          schema: {$ref: "#/components/schemas/ScanStatus"}
        - name: bytes
          in: query
          description: >-
            `stored` leaves out deleted malware and what the store has lost.
            `lost` lists only the latter.
          schema: {type: string, enum: [stored, lost]}
        - name: sort
          in: query
          description: "`size` puts the largest first."
          schema: {$ref: "#/components/schemas/FileOrder"}
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Limit"}
      responses:
        "200":
          description: Files, newest or largest first.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/FileList"}
        default: {$ref: "#/components/responses/Problem"}
  /files/{file_id}:
    parameters:
      - {$ref: "#/components/parameters/FileIdPath"}
    get:
      operationId: getFile
      tags: [Files]
      summary: Get the facts and the state of a file
      description: >-
        Until a file is attached only its uploader can read it; then every
        reader of its message.
      x-action: file.read
      x-rate-class: read
      responses:
        "200":
          description: The file.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/File"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteFile
      tags: [Files]
      summary: Delete a file that is not attached
      description: >-
        409 `invalid_state_transition` for an attached file: delete its message
        instead.
      x-action: file.delete
      x-rate-class: write
      responses:
        "204":
          description: The file is gone.
        default: {$ref: "#/components/responses/Problem"}
  /files/{file_id}/content:
    parameters:
      - {$ref: "#/components/parameters/FileIdPath"}
    get:
      operationId: downloadFile
      tags: [Files]
      summary: Download a file
      description: >-
        Serves only checked bytes: 409 `file_not_ready` with `Retry-After` while
        the file waits, 409 `file_blocked` if it did not pass. 410 with the
        reason `file_lost` if the store has lost it. Ranges and `If-None-Match`
        work. The query parameter `ticket` from createFileTicket can stand in
        for a credential.
      security: [{bearer: []}, {cookie: []}, {ticket: []}]
      x-action: file.read
      x-rate-class: read
      x-timeout: transfer
      responses:
        "200":
          description: The bytes.
          content:
            "*/*":
              schema: {type: string, format: binary}
        "206":
          description: The requested range.
          content:
            "*/*":
              schema: {type: string, format: binary}
        "304":
          description: The cached copy is current.
        default: {$ref: "#/components/responses/Problem"}
  /files/{file_id}/text:
    parameters:
      - {$ref: "#/components/parameters/FileIdPath"}
    get:
      operationId: getFileText
      tags: [Files]
      summary: Get the text of a document
      description: >-
        Follows the rules of downloadFile. For a file that is served the answer
        is 200, and `status` says whether there is a text.
      x-action: file.read
      x-rate-class: read
      responses:
        "200":
          description: The text, or why there is none.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/FileText"}
        default: {$ref: "#/components/responses/Problem"}
  /files/{file_id}/thumbnails/{size}:
    parameters:
      - {$ref: "#/components/parameters/FileIdPath"}
      - {$ref: "#/components/parameters/ThumbnailSizePath"}
    get:
      operationId: downloadThumbnail
      tags: [Files]
      summary: Download the preview of an image
      description: >-
        Follows the rules of downloadFile. 404 for a file without previews.
      security: [{bearer: []}, {cookie: []}, {ticket: []}]
      x-action: file.read
      x-rate-class: read
      x-timeout: transfer
      responses:
        "200":
          description: The bytes.
          content:
            "*/*":
              schema: {type: string, format: binary}
        "206":
          description: The requested range.
          content:
            "*/*":
              schema: {type: string, format: binary}
        "304":
          description: The cached copy is current.
        default: {$ref: "#/components/responses/Problem"}
  /files/{file_id}/tickets:
    parameters:
      - {$ref: "#/components/parameters/FileIdPath"}
    post:
      operationId: createFileTicket
      tags: [Files]
      summary: Get an address for a player or tool that cannot send a token
      description: >-
        The address serves the file or one thumbnail for `auth.ticket_ttl`, as
        long as the credential of this request could download it. Otherwise it
        answers 404. Refused like downloadFile, and with 403 for an invocation
        token. Nothing is stored, so the request is safe to repeat.
      x-action: file.ticket
      x-rate-class: read
      x-secret: true
      requestBody:
        required: false
        content:
          application/json:
            schema: {$ref: "#/components/schemas/FileTicketCreate"}
      responses:
        "201":
          description: The address.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/FileTicket"}
        default: {$ref: "#/components/responses/Problem"}
  /files/{file_id}/release:
    parameters:
      - {$ref: "#/components/parameters/FileIdPath"}
    post:
      operationId: releaseFile
      tags: [Files]
      summary: Release a file that could not be checked
      description: >-
        For owners who can read the file, or whose release its uploader has
        requested. Audited. 409 `invalid_state_transition` unless `scan_status`
        is `error`.
      x-action: file.release
      x-rate-class: write
      parameters:
        - {$ref: "#/components/parameters/IdempotencyKey"}
      responses:
        "200":
          description: The file, now `skipped`. An owner who cannot read it gets only the required members.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/File"}
        default: {$ref: "#/components/responses/Problem"}
  /files/{file_id}/release-request:
    parameters:
      - {$ref: "#/components/parameters/FileIdPath"}
    post:
      operationId: requestRelease
      tags: [Files]
      summary: Ask the owners to release your file
      description: >-
        For the uploader, and audited. It shows every owner what ReleaseRequest
        holds. Asking again changes nothing. 409 `invalid_state_transition`
        unless `scan_status` is `error`, and with the reason `release_declined`
        once an owner has declined.
      x-action: file.request_release
      x-rate-class: write
      parameters:
        - {$ref: "#/components/parameters/IdempotencyKey"}
      responses:
        "200":
          description: The file, with `release_requested_at`.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/File"}
        default: {$ref: "#/components/responses/Problem"}
  /files/{file_id}/decline-release:
    parameters:
      - {$ref: "#/components/parameters/FileIdPath"}
    post:
      operationId: declineRelease
      tags: [Files]
      summary: Decline a request for a release
      description: >-
        For owners, and audited. Declining again changes nothing. 409
        `invalid_state_transition` if nobody has asked, or the file was released.
      x-action: file.release
      x-rate-class: write
      parameters:
        - {$ref: "#/components/parameters/IdempotencyKey"}
      responses:
        "204":
          description: The file stays in quarantine, with `release_declined_at`.
        default: {$ref: "#/components/responses/Problem"}
  /release-requests:
    get:
      operationId: listReleaseRequests
      tags: [Files]
      summary: List the requests for a release that wait for an owner
      description: >-
        For owners.
      x-action: file.release
      x-rate-class: read
      parameters:
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Limit"}
      responses:
        "200":
          description: The requests, with the oldest file first.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ReleaseRequestList"}
        default: {$ref: "#/components/responses/Problem"}
  /storage:
    get:
      operationId: getStorage
      tags: [Files]
      summary: See the state of the store and the scanner
      description: >-
        For owners.
      x-action: storage.read
      x-rate-class: read
      responses:
        "200":
          description: The state.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Storage"}
        default: {$ref: "#/components/responses/Problem"}
  /sync/snapshot:
    get:
      operationId: getSnapshot
      tags: [Sync]
      summary: Load the state that a client starts from
      description: >-
        The state is at least as new as `head_seq`. Apply the events after it;
        one that the state already holds does no harm.
      x-action: events.read
      x-rate-class: read
      responses:
        "200":
          description: The state.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Snapshot"}
        default: {$ref: "#/components/responses/Problem"}
  /gateway:
    get:
      operationId: openGateway
      tags: [Sync]
      summary: Follow events over a WebSocket
      description: >-
        Sends what lies after the cursor and then goes on live, with no gap and
        no repeat. Without `after` it starts at the head of the log.
      x-action: events.read
      x-rate-class: poll
      parameters:
        - name: after
          in: query
          description: The last cursor.
          schema: {type: integer, format: int64, minimum: 0, maximum: 9007199254740991}
          x-go-type-skip-optional-pointer: false
        - name: epoch
          in: query
          description: The `sync_epoch` that came with the cursor.
          schema: {$ref: "#/components/schemas/Id"}
      responses:
        "101":
          description: The socket is open. Each text message is one GatewayFrame.
        default: {$ref: "#/components/responses/Problem"}
  /events:
    get:
      operationId: listEvents
      tags: [Sync]
      summary: Catch up on events
      description: >-
        Answers the events after a cursor that the caller may read now, in `seq`
        order. The cursor also advances over events that the caller may not see,
        so a page can be empty: go on until `next_cursor` equals `head_seq`. A
        cursor that is older than `sync.event_retention`, ahead of the log or
        from another epoch gives 410 `resync_required`: load the snapshot.
      x-action: events.read
      x-rate-class: read
      parameters:
        - name: after
          in: query
          description: The last `next_cursor`. Absent means the start of the log.
          schema: {type: integer, format: int64, minimum: 0, maximum: 9007199254740991}
        - name: epoch
          in: query
          description: The `sync_epoch` that came with the cursor.
          schema: {$ref: "#/components/schemas/Id"}
        - {$ref: "#/components/parameters/Limit"}
      responses:
        "200":
          description: A page of events.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/EventPage"}
        default: {$ref: "#/components/responses/Problem"}
  /agents/me/commands:
    put:
      operationId: setAgentCommands
      tags: [Runs]
      summary: Announce the commands of the calling agent
      description: >-
        Replaces the list. Everyone who may start the agent somewhere sees it,
        so it must hold nothing from a conversation.
      x-action: agent.events.consume
      x-rate-class: write
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/AgentCommands"}
      responses:
        "204":
          description: The list is stored.
        default: {$ref: "#/components/responses/Problem"}

  /channels/{channel_id}/agent-commands:
    parameters:
      - {$ref: "#/components/parameters/ChannelIdPath"}
    get:
      operationId: listAgentCommands
      tags: [Runs]
      summary: List the commands of the agents that the caller can start here
      x-action: thread.read
      x-rate-class: read
      responses:
        "200":
          description: One item for each such agent that has commands, by handle.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ChannelCommandList"}
        default: {$ref: "#/components/responses/Problem"}

  /agents/me/consumers/{consumer}/events:
    parameters:
      - {$ref: "#/components/parameters/ConsumerPath"}
    get:
      operationId: pollAgentEvents
      tags: [Runs]
      summary: Wait for work
      description: >-
        A long poll over the events addressed to the calling agent, after the
        `seq` that this consumer had acknowledged when the poll began. An
        invocation carries its `invocation_token`. It is not delivered once its
        run has started, and is offered again after `run.redeliver_after` while
        the run is still queued, even if acknowledged.
      x-action: agent.events.consume
      x-rate-class: poll
      x-timeout: poll
      parameters:
        - name: wait
          in: query
          description: Seconds to wait if there is nothing, at most `sync.poll_max_wait`.
          schema: {type: integer, minimum: 0, maximum: 86400}
        - {$ref: "#/components/parameters/Limit"}
      responses:
        "200":
          description: A page of events, empty if none came in time.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/EventPage"}
        default: {$ref: "#/components/responses/Problem"}
  /agents/me/consumers/{consumer}/ack:
    parameters:
      - {$ref: "#/components/parameters/ConsumerPath"}
    post:
      operationId: ackAgentEvents
      tags: [Runs]
      summary: Acknowledge events
      description: >-
        A cursor never moves back. A `seq` beyond the head of the log is 400.
      x-action: agent.events.consume
      x-rate-class: poll
      parameters:
        - {$ref: "#/components/parameters/IdempotencyKey"}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Ack"}
      responses:
        "204":
          description: The cursor is stored.
        default: {$ref: "#/components/responses/Problem"}
  /channels/{channel_id}/trigger-forecast:
    parameters:
      - {$ref: "#/components/parameters/ChannelIdPath"}
    get:
      operationId: getTriggerForecast
      tags: [Runs]
      summary: See what a message would start or answer
      x-action: thread.read
      x-rate-class: read
      parameters:
        - name: thread_id
          in: query
          description: A thread of this channel. Without it, the message is the first of a new thread.
          schema: {$ref: "#/components/schemas/Id"}
        - name: mentions
          in: query
          description: The handles that the text names, in lower case, without `@` and separated by commas.
          explode: false
          schema: {type: array, maxItems: 100, items: {type: string, pattern: "^[a-z0-9._-]+$"}}
      responses:
        "200":
          description: What a message of the caller would do if it were sent now.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/TriggerForecast"}
        default: {$ref: "#/components/responses/Problem"}
  /runs:
    get:
      operationId: listRuns
      tags: [Runs]
      summary: List runs in readable channels
      x-action: run.list
      x-rate-class: read
      parameters:
        - name: thread_id
          in: query
          description: Only runs in this thread.
          schema: {$ref: "#/components/schemas/Id"}
        - name: message_id
          in: query
          description: Only runs that this message triggered.
          schema: {$ref: "#/components/schemas/Id"}
        - name: agent_id
          in: query
          description: Only runs of this agent.
          schema: {$ref: "#/components/schemas/Id"}
        - name: root_run_id
          in: query
          description: Only this run and the chain that it has begun.
          schema: {$ref: "#/components/schemas/Id"}
        - name: state
          in: query
          description: Only runs in this state.
          schema: {$ref: "#/components/schemas/RunState"}
        - name: active
          in: query
          description: With `true`, only runs that are `queued`, `running` or `waiting_input`.
          schema: {type: boolean}
        - name: ended
          in: query
          description: With `true`, only runs that have ended, the last to end first.
          schema: {type: boolean}
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Limit"}
      responses:
        "200":
          description: Runs, newest first.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/RunList"}
        default: {$ref: "#/components/responses/Problem"}
  /runs/{run_id}:
    parameters:
      - {$ref: "#/components/parameters/RunIdPath"}
    get:
      operationId: getRun
      tags: [Runs]
      summary: Get a run
      x-action: run.read
      x-rate-class: read
      responses:
        "200":
          description: The run.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Run"}
        default: {$ref: "#/components/responses/Problem"}
  /runs/{run_id}/context:
    parameters:
      - {$ref: "#/components/parameters/RunIdPath"}
    get:
      operationId: getRunContext
      tags: [Runs]
      summary: Get the conversation that a run answers
      description: >-
        For the agent of an active run, once its invocation was released. Holds
        the newest messages that fit `run.context_max_bytes` and that both the
        agent and the starter can read now.
      x-action: run.report
      x-rate-class: read
      responses:
        "200":
          description: The context.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/RunContext"}
        default: {$ref: "#/components/responses/Problem"}
  /runs/{run_id}/queue-reason:
    parameters:
      - {$ref: "#/components/parameters/RunIdPath"}
    put:
      operationId: setRunQueueReason
      tags: [Runs]
      summary: Say why a run has to wait
      description: >-
        For an agent that has got an invocation and cannot start it yet. It
        changes nothing once the run has started or ended.
      x-action: run.report
      x-rate-class: progress
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/RunQueueNote"}
      responses:
        "200":
          description: The run, without its text and steps.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Run"}
        default: {$ref: "#/components/responses/Problem"}

  /runs/{run_id}/start:
    parameters:
      - {$ref: "#/components/parameters/RunIdPath"}
    post:
      operationId: startRun
      tags: [Runs]
      summary: Start a run
      description: >-
        Succeeds once per run. A second start gets 409 `already_started`, unless
        it repeats the random `Idempotency-Key` of the first. 409
        `run_not_active` if the run ended before it was started.
      x-action: run.report
      x-rate-class: write
      parameters:
        - {$ref: "#/components/parameters/IdempotencyKey"}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/RunStart"}
      responses:
        "200":
          description: The run.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Run"}
        default: {$ref: "#/components/responses/Problem"}
  /runs/{run_id}/progress:
    parameters:
      - {$ref: "#/components/parameters/RunIdPath"}
    post:
      operationId: reportRunProgress
      tags: [Runs]
      summary: Report progress
      description: >-
        Also shows that the agent is alive: send one, even an empty one, well
        within `run.orphan_timeout`. 409 `run_not_active` once the run has
        ended.
      x-action: run.report
      x-rate-class: progress
      parameters:
        - {$ref: "#/components/parameters/IdempotencyKey"}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/RunProgress"}
      responses:
        "200":
          description: >-
            The run, with any cancel request, answer and waiting follow-ups, but
            without its text and steps.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Run"}
        default: {$ref: "#/components/responses/Problem"}
  /runs/{run_id}/await-input:
    parameters:
      - {$ref: "#/components/parameters/RunIdPath"}
    post:
      operationId: awaitRunInput
      tags: [Runs]
      summary: Ask a question or ask for approval
      description: >-
        Posts a card. The answer arrives as `run.answered` and in `input` of the
        run. Repeating the last request with its `id` changes nothing; another
        request with that `id` gives 422 `idempotency_key_reuse`.
      x-action: run.report
      x-rate-class: write
      parameters:
        - {$ref: "#/components/parameters/IdempotencyKey"}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/RunInputRequest"}
      responses:
        "200":
          description: The run, now `waiting_input`.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Run"}
        default: {$ref: "#/components/responses/Problem"}
  /runs/{run_id}/answer:
    parameters:
      - {$ref: "#/components/parameters/RunIdPath"}
    post:
      operationId: answerRun
      tags: [Runs]
      summary: Answer a question or an approval
      description: >-
        A question needs `trigger`. An approval also needs `approve_actions`,
        except that the starter may always deny. The first valid answer wins;
        later ones get 409 `conflict` with reason `not_waiting`.
      x-action: run.read
      x-rate-class: write
      parameters:
        - {$ref: "#/components/parameters/IdempotencyKey"}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/RunAnswerCreate"}
      responses:
        "200":
          description: The run.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Run"}
        default: {$ref: "#/components/responses/Problem"}
  /runs/{run_id}/cancel:
    parameters:
      - {$ref: "#/components/parameters/RunIdPath"}
    post:
      operationId: cancelRun
      tags: [Runs]
      summary: Stop a run
      description: >-
        For the starter and for holders of `manage`. A queued run ends at once.
        A started one is asked to stop, and is ended after `run.cancel_grace`.
        Changes nothing on a run that has ended.
      x-action: run.control
      x-rate-class: write
      parameters:
        - {$ref: "#/components/parameters/IdempotencyKey"}
      responses:
        "200":
          description: The run.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Run"}
        default: {$ref: "#/components/responses/Problem"}
  /runs/{run_id}/retry:
    parameters:
      - {$ref: "#/components/parameters/RunIdPath"}
    post:
      operationId: retryRun
      tags: [Runs]
      summary: Run again what failed, was cancelled or lacked a file
      description: >-
        For the starter and for holders of `manage`. A run is retried once;
        after that, retry the new run. 409 `invalid_state_transition` otherwise,
        with the cause as `reason`.
      x-action: run.control
      x-rate-class: write
      parameters:
        - {$ref: "#/components/parameters/IdempotencyKey"}
      responses:
        "201":
          description: The new run.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Run"}
        default: {$ref: "#/components/responses/Problem"}
  /runs/{run_id}/finish:
    parameters:
      - {$ref: "#/components/parameters/RunIdPath"}
    post:
      operationId: finishRun
      tags: [Runs]
      summary: Finish a run
      description: >-
        Stores the reply, the usage and the end state together, and may be
        repeated. A reply that is refused with 400 or 413 leaves the run active;
        any other refusal also fails the run, with reason `reply_refused`. 409
        `run_not_active` if the run was ended otherwise or has lost its rights.
      x-action: run.report
      x-rate-class: write
      parameters:
        - {$ref: "#/components/parameters/IdempotencyKey"}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/RunFinish"}
      responses:
        "200":
          description: The ended run.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Run"}
        default: {$ref: "#/components/responses/Problem"}

  /usage:
    get:
      operationId: getUsage
      tags: [Runs]
      summary: Add up runs and what they cost
      description: >-
        Owners get all runs, and other people those that they have started or sponsored.
        A run counts at its `queued_at`.
      x-action: usage.read
      x-rate-class: read
      parameters:
        - name: group_by
          in: query
          required: true
          description: What each item stands for.
          schema: {$ref: "#/components/schemas/UsageGroup"}
        - name: from
          in: query
          description: The first day. The default is 29 days before `until`.
          schema: {$ref: "#/components/schemas/Day"}
        - name: until
          in: query
          description: The last day, at most `run.usage_max_days` from the first. The default is today.
          schema: {$ref: "#/components/schemas/Day"}
        - name: time_zone
          in: query
          description: The IANA name of the zone of the days. The default is your own, or UTC.
          schema: {type: string, maxLength: 64}
        - name: agent_id
          in: query
          description: Only runs of this agent.
          schema: {$ref: "#/components/schemas/Id"}
        - name: person_id
          in: query
          description: Only runs with this `triggered_by`.
          schema: {$ref: "#/components/schemas/Id"}
      responses:
        "200":
          description: The totals.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Usage"}
        default: {$ref: "#/components/responses/Problem"}

  /channels/{channel_id}/hooks:
    parameters:
      - {$ref: "#/components/parameters/ChannelIdPath"}
    get:
      operationId: listHooks
      tags: [Automations]
      summary: List the hooks of a channel
      x-action: automation.manage
      x-rate-class: read
      parameters:
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Limit"}
      responses:
        "200":
          description: Hooks without their addresses, oldest first.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/HookList"}
        default: {$ref: "#/components/responses/Problem"}
    post:
      operationId: createHook
      tags: [Automations]
      summary: Create a hook
      description: >-
        It needs `manage` and `trigger`, and makes you the sponsor.
        The address is shown once: repeating an `Idempotency-Key` answers 409 with
        reason `secret_not_replayable`.
      x-action: automation.sponsor
      x-rate-class: write
      x-secret: true
      parameters:
        - {$ref: "#/components/parameters/IdempotencyKey"}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/HookCreate"}
      responses:
        "201":
          description: The hook with its `url`.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Hook"}
        default: {$ref: "#/components/responses/Problem"}
  /hooks/{hook_id}:
    parameters:
      - {$ref: "#/components/parameters/HookIdPath"}
    get:
      operationId: getHook
      tags: [Automations]
      summary: Get a hook
      x-action: automation.manage
      x-rate-class: read
      responses:
        "200":
          description: The hook without its address.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Hook"}
        default: {$ref: "#/components/responses/Problem"}
    patch:
      operationId: updateHook
      tags: [Automations]
      summary: Change, pause or resume a hook
      description: >-
        Renaming and pausing need `manage`. Any other change, and resuming, also needs
        `trigger`, and makes you the sponsor.
      x-action: automation.manage
      x-rate-class: write
      parameters:
        - {$ref: "#/components/parameters/IfMatch"}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/HookUpdate"}
      responses:
        "200":
          description: The hook.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Hook"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteHook
      tags: [Automations]
      summary: Delete a hook
      x-action: automation.manage
      x-rate-class: write
      parameters:
        - {$ref: "#/components/parameters/IfMatch"}
      responses:
        "204":
          description: The hook is gone. Its messages stay.
        default: {$ref: "#/components/responses/Problem"}
  /hooks/{hook_id}/rotate:
    parameters:
      - {$ref: "#/components/parameters/HookIdPath"}
    post:
      operationId: rotateHook
      tags: [Automations]
      summary: Give a hook a new address
      description: >-
        It needs `manage` and `trigger`, and makes you the sponsor.
        The address is shown once: repeating an `Idempotency-Key` answers 409 with
        reason `secret_not_replayable`.
      x-action: automation.sponsor
      x-rate-class: write
      x-secret: true
      parameters:
        - {$ref: "#/components/parameters/IdempotencyKey"}
      responses:
        "200":
          description: The hook with its new `url`. The old one answers 404.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Hook"}
        default: {$ref: "#/components/responses/Problem"}
  /hooks/{hook_id}/deliveries:
    parameters:
      - {$ref: "#/components/parameters/HookIdPath"}
    get:
      operationId: listHookDeliveries
      tags: [Automations]
      summary: List the last deliveries of a hook
      x-action: automation.manage
      x-rate-class: read
      parameters:
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Limit"}
      responses:
        "200":
          description: Deliveries, newest first.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/HookDeliveryList"}
        default: {$ref: "#/components/responses/Problem"}
  /channels/{channel_id}/schedules:
    parameters:
      - {$ref: "#/components/parameters/ChannelIdPath"}
    get:
      operationId: listSchedules
      tags: [Automations]
      summary: List the schedules of a channel
      x-action: automation.manage
      x-rate-class: read
      parameters:
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Limit"}
      responses:
        "200":
          description: Schedules, oldest first.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ScheduleList"}
        default: {$ref: "#/components/responses/Problem"}
    post:
      operationId: createSchedule
      tags: [Automations]
      summary: Create a schedule
      description: >-
        It needs `manage` and `trigger`, and makes you the sponsor.
      x-action: automation.sponsor
      x-rate-class: write
      parameters:
        - {$ref: "#/components/parameters/IdempotencyKey"}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/ScheduleCreate"}
      responses:
        "201":
          description: The schedule.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Schedule"}
        default: {$ref: "#/components/responses/Problem"}
  /schedule-times:
    post:
      operationId: previewSchedule
      tags: [Automations]
      summary: See when a schedule would fire
      x-action: self.read
      x-rate-class: read
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/SchedulePreview"}
      responses:
        "200":
          description: Its next times.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ScheduleTimes"}
        default: {$ref: "#/components/responses/Problem"}
  /schedules/{schedule_id}:
    parameters:
      - {$ref: "#/components/parameters/ScheduleIdPath"}
    get:
      operationId: getSchedule
      tags: [Automations]
      summary: Get a schedule
      x-action: automation.manage
      x-rate-class: read
      responses:
        "200":
          description: The schedule.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Schedule"}
        default: {$ref: "#/components/responses/Problem"}
    patch:
      operationId: updateSchedule
      tags: [Automations]
      summary: Change, pause or resume a schedule
      description: >-
        Renaming and pausing need `manage`. Any other change, and resuming, also needs
        `trigger`, and makes you the sponsor.
      x-action: automation.manage
      x-rate-class: write
      parameters:
        - {$ref: "#/components/parameters/IfMatch"}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/ScheduleUpdate"}
      responses:
        "200":
          description: The schedule.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Schedule"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteSchedule
      tags: [Automations]
      summary: Delete a schedule
      x-action: automation.manage
      x-rate-class: write
      parameters:
        - {$ref: "#/components/parameters/IfMatch"}
      responses:
        "204":
          description: The schedule is gone. Its messages and runs stay.
        default: {$ref: "#/components/responses/Problem"}
  /schedules/{schedule_id}/run:
    parameters:
      - {$ref: "#/components/parameters/ScheduleIdPath"}
    post:
      operationId: runSchedule
      tags: [Automations]
      summary: Fire a schedule now
      description: >-
        It needs `manage` and `trigger`. The sponsor stays, and you join the people of
        the run. The next time does not move.
      x-action: automation.sponsor
      x-rate-class: write
      parameters:
        - {$ref: "#/components/parameters/IdempotencyKey"}
      responses:
        "200":
          description: The schedule. Its `last_outcome` says what has happened.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Schedule"}
        default: {$ref: "#/components/responses/Problem"}

  /exports:
    get:
      operationId: listExports
      tags: [Exports]
      summary: List the exports that you have asked for
      x-action: export.use
      x-rate-class: read
      responses:
        "200":
          description: All that have not expired, newest first.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ExportList"}
        default: {$ref: "#/components/responses/Problem"}
    post:
      operationId: createExport
      tags: [Exports]
      summary: Ask for an export of a channel or of a person
      description: >-
        A channel is exported by those who manage it, a direct conversation by
        its members, and a person by themselves or by an owner. Agents and apps
        cannot export. You have one export of each channel or person: while it is
        `queued` or `running` the request returns it, and after that builds it anew.
        409 with reason `too_many_exports` if `export.max_per_person` of yours are
        under way or ready.
      x-action: export.use
      x-rate-class: write
      parameters:
        - {$ref: "#/components/parameters/IdempotencyKey"}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/ExportCreate"}
      responses:
        "202":
          description: The export. No event tells of its progress, so ask getExport.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Export"}
        default: {$ref: "#/components/responses/Problem"}
  /exports/{export_id}:
    parameters:
      - {$ref: "#/components/parameters/ExportIdPath"}
    get:
      operationId: getExport
      tags: [Exports]
      summary: See how far an export of yours is
      x-action: export.use
      x-rate-class: read
      responses:
        "200":
          description: The export.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Export"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteExport
      tags: [Exports]
      summary: Delete an export of yours, or cancel it
      x-action: export.use
      x-rate-class: write
      responses:
        "204":
          description: The export is gone.
        default: {$ref: "#/components/responses/Problem"}
  /exports/{export_id}/content:
    parameters:
      - {$ref: "#/components/parameters/ExportIdPath"}
    get:
      operationId: downloadExport
      tags: [Exports]
      summary: Download an export of yours
      description: >-
        Your rights are decided again, for everything in it. 409 with reason
        `export_not_ready` while it is built or if it has failed, and 410 with reason
        `export_withdrawn` once it is withdrawn. Ranges and `If-Range` work.
      x-action: export.use
      x-rate-class: read
      x-timeout: transfer
      responses:
        "200":
          description: The zip.
          content:
            application/zip:
              schema: {type: string, format: binary}
        "206":
          description: The requested range.
          content:
            application/zip:
              schema: {type: string, format: binary}
        "304":
          description: The cached copy is current.
        default: {$ref: "#/components/responses/Problem"}

components:
  securitySchemes:
    bearer: {type: http, scheme: bearer}
    cookie:
      description: >-
        A browser's login. Writes and socket upgrades must come from the
        server's own origin.
      type: apiKey
      in: cookie
      name: bothy_login
    ticket:
      description: Part of an address from createFileTicket, and good for no other.
      type: apiKey
      in: query
      name: ticket

  headers:
    SetCookie:
      description: The login cookie.
      required: true
      schema: {type: string}
    SetFlowCookie:
      description: The cookie that binds this visit to the provider to the browser.
      required: true
      schema: {type: string}
    IdempotentReplay:
      description: The answer repeats an earlier one.
      required: true
      schema: {type: boolean}

  responses:
    Problem:
      description: A refusal or a failure. 429 and 503 carry `Retry-After`.
      content:
        application/problem+json:
          schema: {$ref: "#/components/schemas/Problem"}

  parameters:
    UserIdPath: {name: user_id, in: path, required: true, schema: {type: string, format: uuid}}
    GroupIdPath: {name: group_id, in: path, required: true, schema: {type: string, format: uuid}}
    AgentIdPath: {name: agent_id, in: path, required: true, schema: {type: string, format: uuid}}
    AppIdPath: {name: app_id, in: path, required: true, schema: {type: string, format: uuid}}
    PrincipalIdPath: {name: principal_id, in: path, required: true, schema: {type: string, format: uuid}}
    TokenIdPath: {name: token_id, in: path, required: true, schema: {type: string, format: uuid}}
    LoginIdPath: {name: login_id, in: path, required: true, schema: {type: string, format: uuid}}
    NoticeIdPath: {name: notice_id, in: path, required: true, schema: {type: string, format: uuid}}
    SubscriptionIdPath: {name: subscription_id, in: path, required: true, schema: {type: string, format: uuid}}
    GrantIdPath: {name: grant_id, in: path, required: true, schema: {type: string, format: uuid}}
    RetentionDays:
      name: days
      in: query
      required: true
      schema: {type: integer, minimum: 1, maximum: 36500}
    SpaceIdPath: {name: space_id, in: path, required: true, schema: {type: string, format: uuid}}
    ChannelIdPath: {name: channel_id, in: path, required: true, schema: {type: string, format: uuid}}
    TagIdPath: {name: tag_id, in: path, required: true, schema: {type: string, format: uuid}}
    ThreadIdPath: {name: thread_id, in: path, required: true, schema: {type: string, format: uuid}}
    MessageIdPath: {name: message_id, in: path, required: true, schema: {type: string, format: uuid}}
    FileIdPath: {name: file_id, in: path, required: true, schema: {type: string, format: uuid}}
    RunIdPath: {name: run_id, in: path, required: true, schema: {type: string, format: uuid}}
    HookIdPath: {name: hook_id, in: path, required: true, schema: {type: string, format: uuid}}
    ExportIdPath: {name: export_id, in: path, required: true, schema: {type: string, format: uuid}}
    ScheduleIdPath: {name: schedule_id, in: path, required: true, schema: {type: string, format: uuid}}
    PartNumberPath: {name: part_number, in: path, required: true, schema: {type: integer}}
    ThumbnailSizePath: {name: size, in: path, required: true, schema: {$ref: "#/components/schemas/ThumbnailSize"}}
    EmojiPath:
      name: emoji
      in: path
      required: true
      description: One emoji, percent-encoded.
      schema: {type: string, maxLength: 32}
    ConsumerPath:
      name: consumer
      in: path
      required: true
      description: A name of the agent's choice. Each name has its own cursor.
      schema: {type: string, pattern: "^[A-Za-z0-9][A-Za-z0-9._-]*$", maxLength: 64}
    Cursor:
      name: cursor
      in: query
      description: The `next_cursor` of the page before.
      schema: {$ref: "#/components/schemas/Id"}
    Limit:
      name: limit
      in: query
      description: Defaults to `http.page_size_default` and is lowered to `http.page_size_max`.
      schema: {type: integer, minimum: 1, maximum: 2147483647}
    IfMatch:
      name: If-Match
      in: header
      description: The `version` that the change is based on, such as `"3"`. Another version gives 412 `version_conflict`.
      schema: {type: string, maxLength: 255}
    IdempotencyKey:
      name: Idempotency-Key
      in: header
      description: >-
        Makes the request safe to repeat for `sync.idempotency_key_ttl`. A
        success is replayed with `Idempotent-Replay: true` while the caller
        still has the right. Another request under the same key gives 422
        `idempotency_key_reuse`.
      schema: {type: string, pattern: "^[!-~]+$", maxLength: 255}

  schemas:
    Id:
      type: string
      format: uuid
      not: {const: 00000000-0000-0000-0000-000000000000}
    Time: {type: string, format: date-time}
    Name:
      description: One line of text. White space at both ends is removed.
      type: string
      maxLength: 100
    Title:
      description: One line of text. White space at both ends is removed.
      type: string
      maxLength: 300
    Handle:
      description: >-
        Letters, digits, `.`, `_` and `-`, starting and ending with a letter
        or digit. Typed in any case, stored in lower case, unique among
        people, agents and apps.
      type: string
      maxLength: 64
    Problem:
      description: >-
        An error as RFC 9457 describes it. Programs read `code` and `reason`.
        `detail` is for their authors and for operators.
      type: object
      required: [type, title, status, code, correlation_id]
      properties:
        type: {type: string}
        title: {type: string}
        status: {type: integer}
        code: {$ref: "#/components/schemas/ProblemCode"}
        correlation_id:
          description: Finds the request in the server's log.
          $ref: "#/components/schemas/Id"
        reason: {$ref: "#/components/schemas/ProblemReason"}
        detail: {type: string}
        limit: {$ref: "#/components/schemas/ProblemLimit"}
        instance: {type: string}
        errors: {type: array, items: {$ref: "#/components/schemas/FieldError"}}
    FieldError:
      type: object
      required: [pointer, code, detail]
      properties:
        pointer:
          description: >-
            A JSON pointer into the body, or `#path/name`, `#query/name` or
            `#header/Name`.
          type: string
        code: {$ref: "#/components/schemas/FieldErrorCode"}
        detail: {type: string}
        limit: {$ref: "#/components/schemas/ProblemLimit"}
    ProblemCode:
      description: >-
        The kind of error. Later versions may add more, so go by the status for one that you do not know.
      type: string
      x-go-type: string
      enum: [validation_failed, unauthenticated, forbidden, scope_missing, channel_read_only,
        feature_disabled, not_found, method_not_allowed, conflict, invalid_state_transition, last_owner,
        already_started, run_not_active, file_not_ready, file_blocked, gone, resync_required,
        version_conflict, payload_too_large, unsupported_media_type, range_not_satisfiable,
        idempotency_key_reuse, rate_limited, internal, unavailable]
    ProblemReason:
      description: >-
        Narrows the code. Later versions add more, so go by the code for one that you do not know.
      type: string
      x-go-type: string
      enum: [level_insufficient, capability_missing, owner_only, managers_only, audience_wider, scope_missing,
        channel_archived, cross_origin, login_required, login_failed, too_many_attempts, link_unusable,
        invitation_expired, invitation_used_up, invitation_revoked, invitation_unknown,
        passwords_off, flow_unusable, provider_unavailable, provider_refused, group_required, identity_unknown,
        identity_resembles_person, identity_taken, account_closed, last_way_in,
        erased, not_disabled, not_a_person,
        handle_taken, name_taken, built_in_group, owner_unlimited, account_ended, disabled,
        secret_not_replayable, text_too_long, message_deleted, thread_exists, too_many_saved_texts,
        file_too_large, quota_exceeded, too_many_uploads, upload_ended, upload_incomplete, size_mismatch,
        checksum_mismatch, part_conflict, aborted, expired, file_not_attachable, file_type_denied,
        malware_detected, encrypted, scan_limits_exceeded, scan_failed, suspicious, release_declined,
        file_lost, storage_unavailable, storage_full, not_waiting, already_retried, another_run_active,
        trigger_deleted, agent_disabled, access_revoked, run_completed, run_queued, run_running,
        run_waiting_input, completed, failed, cancelled, held, not_started, already_waiting,
        too_many_exports, export_not_ready, export_withdrawn,
        push_unavailable, too_many_subscriptions, budget_exhausted, chain_limit, too_many_hooks,
        too_many_schedules, sponsor_lost_rights, direct_conversation]
    FieldErrorCode:
      description: >-
        What is wrong with a part of the request. Later versions add more.
      type: string
      x-go-type: string
      enum: [required, empty, invalid, invalid_character, too_long, too_short, limit_reached, out_of_range,
        duplicate, not_found, not_enabled, level_insufficient, not_a_forum, not_in_thread, not_in_main_thread,
        required_for_forum_post, too_many_mentions, not_audio, incomplete, part_digest_mismatch,
        unknown_author, several_authors, unknown_channel, unknown_filter, invalid_date, unknown_time_zone,
        mention_mismatch, not_one_file, not_voice, not_uuid_v7, invalid_json, invalid_type, unknown_member,
        endpoint_refused, invalid_cron, never_fires, in_the_past, agent_not_allowed_here]
    ProblemLimit:
      description: The number of bytes, characters, items or milliseconds that was allowed.
      type: integer
      format: int64
    PrincipalKind:
      type: string
      enum: [user, agent, app]
    Principal:
      description: A person, agent or app. Principals are disabled, never removed.
      type: object
      required: [id, kind, handle, display_name, owner, disabled, version, created_at]
      properties:
        id: {$ref: "#/components/schemas/Id"}
        kind: {$ref: "#/components/schemas/PrincipalKind"}
        handle: {type: string}
        display_name: {type: string}
        owner: {type: boolean}
        guest:
          description: >-
            A person who is not in `everyone`, and sees only the people with
            whom they share a channel. Absent means false.
          type: boolean
        disabled: {type: boolean}
        erased:
          description: >-
            A person who has been erased. They stay disabled, their name is
            "Deleted person", and their handle is made up. Absent means false.
          type: boolean
        expires_at:
          description: From then on the account is disabled.
          $ref: "#/components/schemas/Time"
        version: {type: integer, format: int64}
        created_at: {$ref: "#/components/schemas/Time"}
        avatar_file_id: {$ref: "#/components/schemas/Id"}
        time_zone:
          description: An IANA name, once the person has set one.
          type: string
    TimeZonePut:
      type: object
      additionalProperties: false
      required: [time_zone]
      properties:
        time_zone:
          description: An IANA name such as `Europe/Berlin`.
          type: string
          maxLength: 64
    Instance:
      description: What the instance calls itself.
      type: object
      required: [name, version]
      properties:
        name: {type: string}
        logo_url:
          description: The path of the logo, if there is one.
          type: string
        version: {type: integer, format: int64}
    InstanceUpdate:
      type: object
      additionalProperties: false
      required: [name]
      properties:
        name: {type: string, minLength: 1, maxLength: 100}
    PrincipalRef:
      type: object
      required: [id, kind, handle, display_name]
      properties:
        id: {$ref: "#/components/schemas/Id"}
        kind: {$ref: "#/components/schemas/PrincipalKind"}
        handle: {type: string}
        display_name: {type: string}
        guest: {type: boolean}
        disabled: {type: boolean}
        erased: {type: boolean}
        avatar_file_id: {$ref: "#/components/schemas/Id"}
    PrincipalRefList:
      type: object
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/PrincipalRef"}}
    PrincipalList:
      type: object
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Principal"}}
        next_cursor: {$ref: "#/components/schemas/Id"}
    PrincipalCreate:
      type: object
      additionalProperties: false
      required: [handle, display_name]
      properties:
        handle: {$ref: "#/components/schemas/Handle"}
        display_name: {$ref: "#/components/schemas/Name"}
        guest:
          description: Only for a person.
          type: boolean
        expires_at:
          description: Only for a person. From then on the account is disabled.
          type: string
          format: date-time
          x-go-type-skip-optional-pointer: false
    UserUpdate:
      type: object
      additionalProperties: false
      properties:
        display_name: {type: string, minLength: 1, maxLength: 100}
        handle:
          description: >-
            Earlier messages keep their text and whom they mention. The old
            handle becomes free.
          type: string
          maxLength: 64
          x-go-type-skip-optional-pointer: false
        guest:
          type: boolean
          x-go-type-skip-optional-pointer: false
        expires_at:
          description: An account that has ended stays disabled until it is enabled.
          type: string
          format: date-time
          x-go-type-skip-optional-pointer: false
        clear_expiry:
          description: Removes `expires_at`.
          type: boolean
    ErasureMessages:
      description: >-
        What becomes of the person's messages, files, reactions, titles and answers on cards.
      type: string
      enum: [keep, delete]
    ErasureCreate:
      type: object
      additionalProperties: false
      required: [messages]
      properties:
        messages: {$ref: "#/components/schemas/ErasureMessages"}
    Erasure:
      type: object
      required: [user_id, messages, requested_by, requested_at, steps_done, steps, deleted_messages]
      properties:
        user_id: {$ref: "#/components/schemas/Id"}
        messages: {$ref: "#/components/schemas/ErasureMessages"}
        requested_by: {$ref: "#/components/schemas/Id"}
        requested_at: {$ref: "#/components/schemas/Time"}
        finished_at:
          description: Absent while it is under way.
          $ref: "#/components/schemas/Time"
        steps_done: {type: integer, format: int64}
        steps:
          description: 0 until the work in the background has begun.
          type: integer
          format: int64
        deleted_messages: {type: integer, format: int64}
    ErasurePreview:
      type: object
      required: [messages, files, reactions]
      properties:
        messages: {type: integer, format: int64}
        files: {type: integer, format: int64}
        reactions: {type: integer, format: int64}
    UserRef:
      type: object
      additionalProperties: false
      required: [user_id]
      properties:
        user_id: {$ref: "#/components/schemas/Id"}
    Login:
      type: object
      additionalProperties: false
      required: [handle, password]
      properties:
        handle: {type: string, maxLength: 200}
        password: {type: string, maxLength: 1024}
    PasswordStatus:
      type: object
      required: [has_password, password_min_chars]
      properties:
        has_password: {type: boolean}
        password_min_chars: {type: integer}
    PasswordChange:
      type: object
      additionalProperties: false
      required: [new_password]
      properties:
        current_password: {type: string, maxLength: 1024}
        new_password:
          description: At least `auth.password_min_chars` characters.
          type: string
          maxLength: 1024
        revoke_tokens:
          description: >-
            Also revokes the person's tokens with all that was made with them,
            voids the links that they made for others, and unlinks their identity.
          type: boolean
    BrowserLogin:
      type: object
      required: [id, current, user_agent, expires_at]
      properties:
        id: {$ref: "#/components/schemas/Id"}
        current:
          description: It is the login of this request.
          type: boolean
        user_agent:
          description: What the browser said about itself when it signed in.
          type: string
        vouched_by:
          description: The owner whose link opened it, if no password was set with that link.
          $ref: "#/components/schemas/Id"
        created_at:
          description: Absent for a login from version 0.1.0.
          $ref: "#/components/schemas/Time"
        last_used_at:
          description: To within `auth.last_used_interval`.
          $ref: "#/components/schemas/Time"
        expires_at: {$ref: "#/components/schemas/Time"}
    BrowserLoginList:
      type: object
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/BrowserLogin"}}
        next_cursor: {$ref: "#/components/schemas/Id"}
    SignInNotice:
      type: object
      required: [id, link_created_by, password_set, user_agent, used_at]
      properties:
        id:
          description: Also the id of the login that the link opened.
          $ref: "#/components/schemas/Id"
        link_created_by: {$ref: "#/components/schemas/Id"}
        password_set: {type: boolean}
        identity_linked:
          description: The link was used to link an account at the provider.
          type: boolean
        user_agent: {type: string}
        used_at: {$ref: "#/components/schemas/Time"}
    SignInNoticeList:
      type: object
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/SignInNotice"}}
        next_cursor: {$ref: "#/components/schemas/Id"}
    SignInLink:
      type: object
      required: [url, token, expires_at]
      properties:
        url:
          description: >-
            Relative. Its fragment holds the token, so no proxy logs it.
          type: string
        token: {type: string}
        expires_at: {$ref: "#/components/schemas/Time"}
    Newcomer:
      description: An imported person who has never signed in.
      type: object
      required: [user]
      properties:
        user: {$ref: "#/components/schemas/Principal"}
        email:
          description: The address in the export, if it had one. It is deleted at the first sign-in.
          type: string
        link_expires_at:
          description: The end of their sign-in link, if they have one that works.
          $ref: "#/components/schemas/Time"
    NewcomerList:
      type: object
      required: [items, total, with_link, imported]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Newcomer"}}
        next_cursor: {$ref: "#/components/schemas/Id"}
        total: {description: The newcomers on all pages., type: integer, format: int64}
        with_link: {description: Those of them who have a link that works., type: integer, format: int64}
        imported: {description: All people who were ever imported., type: integer, format: int64}
    NewcomerLinksCreate:
      type: object
      additionalProperties: false
      properties:
        user_ids:
          description: Only these. Absent means all newcomers.
          type: array
          minItems: 1
          items: {$ref: "#/components/schemas/Id"}
        replace:
          description: >-
            Also makes links for those whose link still works, which ends that
            one. Otherwise they are left out, because it may be in their mailbox.
          type: boolean
    NewcomerLink:
      type: object
      required: [user, url]
      properties:
        user: {$ref: "#/components/schemas/PrincipalRef"}
        email: {type: string}
        url:
          description: Relative. Its fragment is the token.
          type: string
    NewcomerLinks:
      type: object
      required: [items, expires_at]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/NewcomerLink"}}
        expires_at: {$ref: "#/components/schemas/Time"}
    InvitationState:
      type: string
      enum: [active, expired, used_up, revoked]
    Invitation:
      type: object
      required: [id, state, guest, group_ids, uses, max_uses, created_by, created_at, expires_at]
      properties:
        id: {$ref: "#/components/schemas/Id"}
        name: {type: string}
        state: {$ref: "#/components/schemas/InvitationState"}
        guest: {type: boolean}
        group_ids:
          description: A group that is deleted leaves this list.
          type: array
          items: {$ref: "#/components/schemas/Id"}
        account_expires_at: {$ref: "#/components/schemas/Time"}
        uses: {type: integer, format: int64}
        max_uses: {type: integer, format: int64}
        created_by: {$ref: "#/components/schemas/Id"}
        created_at: {$ref: "#/components/schemas/Time"}
        expires_at: {$ref: "#/components/schemas/Time"}
        url:
          description: Only when it is made. Relative. Its fragment holds the token, so no proxy logs it.
          type: string
        token:
          description: Only when it is made.
          type: string
    InvitationCreate:
      type: object
      additionalProperties: false
      properties:
        name:
          description: Tells owners what it is for. Those who join do not see it.
          $ref: "#/components/schemas/Name"
        expires_at:
          description: Within `auth.invitation.max_ttl`. Defaults to `auth.invitation.default_ttl` from now.
          type: string
          format: date-time
          x-go-type-skip-optional-pointer: false
        max_uses:
          description: At most `auth.invitation.max_uses`. Defaults to `auth.invitation.default_uses`.
          type: integer
          format: int64
          minimum: 1
          maximum: 2147483647
        guest:
          description: Those who join are guests.
          type: boolean
        account_expires_at:
          description: From then on the accounts of those who join are disabled.
          type: string
          format: date-time
          x-go-type-skip-optional-pointer: false
        group_ids:
          description: Those who join are put into these groups.
          type: array
          items: {$ref: "#/components/schemas/Id"}
    InvitationLimits:
      description: The defaults and bounds for an invitation that is made now.
      type: object
      required: [default_uses, max_uses, default_expires_at, max_expires_at]
      properties:
        default_uses: {type: integer, format: int64}
        max_uses: {type: integer, format: int64}
        default_expires_at: {$ref: "#/components/schemas/Time"}
        max_expires_at: {$ref: "#/components/schemas/Time"}
    InvitationList:
      type: object
      required: [items, limits]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Invitation"}}
        next_cursor: {$ref: "#/components/schemas/Id"}
        limits: {$ref: "#/components/schemas/InvitationLimits"}
    InvitationInfo:
      type: object
      required: [guest, password_min_chars]
      properties:
        guest: {type: boolean}
        account_expires_at: {$ref: "#/components/schemas/Time"}
        password_min_chars: {type: integer}
    InvitationAccept:
      type: object
      additionalProperties: false
      required: [token, handle, display_name, password]
      properties:
        token: {type: string, maxLength: 255}
        handle: {$ref: "#/components/schemas/Handle"}
        display_name: {$ref: "#/components/schemas/Name"}
        password:
          description: At least `auth.password_min_chars` characters.
          type: string
          maxLength: 1024
    SignInMethods:
      type: object
      required: [passwords]
      properties:
        passwords: {type: boolean}
        provider_name:
          description: What people call the provider of single sign-on, if there is one.
          type: string
    ReturnPath:
      description: The path of this server at which the browser goes on, with its query. The default is `/`.
      type: string
      maxLength: 1500
    OidcStart:
      type: object
      additionalProperties: false
      properties:
        return_to: {$ref: "#/components/schemas/ReturnPath"}
        link_token:
          description: A sign-in link. The identity becomes that of its person, in place of any other.
          type: string
          maxLength: 255
        invitation_token:
          description: An invitation, for an identity that has no account yet. Not together with `link_token`.
          type: string
          maxLength: 255
    IdentityLink:
      type: object
      additionalProperties: false
      properties:
        return_to: {$ref: "#/components/schemas/ReturnPath"}
        current_password: {type: string, maxLength: 1024}
    OidcRedirect:
      type: object
      required: [url]
      properties:
        url: {type: string}
    OidcFinish:
      description: What the provider has put into the query of the callback.
      type: object
      additionalProperties: false
      required: [state]
      properties:
        state: {type: string, maxLength: 255}
        code: {type: string, maxLength: 8192}
        error: {type: string, maxLength: 255}
    OidcResult:
      type: object
      required: [user, return_to]
      properties:
        user: {$ref: "#/components/schemas/Principal"}
        return_to: {$ref: "#/components/schemas/ReturnPath"}
    Identity:
      description: The account at the provider with which a person signs in.
      type: object
      required: [user_id, issuer, subject, label, linked_at, last_used_at]
      properties:
        user_id: {$ref: "#/components/schemas/Id"}
        issuer: {type: string}
        subject: {type: string}
        label:
          description: The address or name that the provider gave last. It may be empty.
          type: string
        linked_at: {$ref: "#/components/schemas/Time"}
        last_used_at: {$ref: "#/components/schemas/Time"}
    IdentityStatus:
      type: object
      properties:
        identity:
          $ref: "#/components/schemas/Identity"
          x-go-type-skip-optional-pointer: false
    IdentityList:
      type: object
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Identity"}}
        next_cursor: {$ref: "#/components/schemas/Id"}
    SignInLinkToken:
      type: object
      additionalProperties: false
      required: [token]
      properties:
        token: {type: string, maxLength: 255}
    SignInLinkInfo:
      type: object
      required: [first_owner, has_password, password_min_chars]
      properties:
        first_owner:
          description: The link creates the first owner.
          type: boolean
        has_password: {type: boolean}
        password_min_chars: {type: integer}
        user: {$ref: "#/components/schemas/PrincipalRef"}
    Redeem:
      type: object
      additionalProperties: false
      required: [token]
      properties:
        token: {type: string, maxLength: 255}
        password:
          description: At least `auth.password_min_chars` characters.
          type: string
          maxLength: 1024
        handle: {$ref: "#/components/schemas/Handle"}
        display_name: {$ref: "#/components/schemas/Name"}
        revoke_tokens:
          description: >-
            With `password`, also revokes the person's tokens with all that was
            made with them, voids the links that they made for others, and
            unlinks their identity.
          type: boolean
    AppUpdate:
      type: object
      additionalProperties: false
      properties:
        display_name:
          type: string
          maxLength: 100
          x-go-type-skip-optional-pointer: false
        disabled:
          type: boolean
          x-go-type-skip-optional-pointer: false
    Group:
      type: object
      required: [id, name, built_in, version, created_at]
      properties:
        id: {$ref: "#/components/schemas/Id"}
        name: {type: string}
        built_in: {type: boolean}
        version: {type: integer, format: int64}
        created_at: {$ref: "#/components/schemas/Time"}
    GroupList:
      type: object
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Group"}}
        next_cursor: {$ref: "#/components/schemas/Id"}
    GroupName:
      type: object
      additionalProperties: false
      required: [name]
      properties:
        name: {$ref: "#/components/schemas/Name"}
    OperatorConfig:
      description: >-
        An owner's switches for an agent. In an update, an absent switch stays
        as it is.
      type: object
      additionalProperties: false
      properties:
        supports_files_out:
          description: >-
            Default true. When false, its messages with attachments get 403
            `feature_disabled`.
          type: boolean
          x-go-type-skip-optional-pointer: false
    Agent:
      type: object
      required: [id, kind, handle, display_name, disabled, operator_config, online, version,
        created_at]
      properties:
        id: {$ref: "#/components/schemas/Id"}
        kind: {$ref: "#/components/schemas/PrincipalKind"}
        handle: {type: string}
        display_name: {type: string}
        disabled: {type: boolean}
        operator_config: {$ref: "#/components/schemas/OperatorConfig"}
        direct_messages:
          description: People who may start it in some channel can also ask it in a direct conversation.
          type: boolean
        budget:
          $ref: "#/components/schemas/AgentBudget"
          x-go-type-skip-optional-pointer: false
        budget_status:
          description: Only for owners, and never in events.
          $ref: "#/components/schemas/BudgetStatus"
          x-go-type-skip-optional-pointer: false
        version: {type: integer, format: int64}
        created_at: {$ref: "#/components/schemas/Time"}
        online:
          description: The agent has polled within `run.online_for`.
          type: boolean
    AgentList:
      type: object
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Agent"}}
        next_cursor: {$ref: "#/components/schemas/Id"}
    AgentCreate:
      type: object
      additionalProperties: false
      required: [handle, display_name]
      properties:
        handle: {$ref: "#/components/schemas/Handle"}
        display_name: {$ref: "#/components/schemas/Name"}
        direct_messages: {type: boolean}
        budget: {$ref: "#/components/schemas/AgentBudget"}
        operator_config: {$ref: "#/components/schemas/OperatorConfig"}
    AgentUpdate:
      type: object
      additionalProperties: false
      properties:
        handle:
          description: Earlier messages keep their text and whom they mention.
          type: string
          maxLength: 64
          x-go-type-skip-optional-pointer: false
        display_name:
          type: string
          maxLength: 100
          x-go-type-skip-optional-pointer: false
        disabled:
          type: boolean
          x-go-type-skip-optional-pointer: false
        direct_messages:
          type: boolean
          x-go-type-skip-optional-pointer: false
        budget:
          $ref: "#/components/schemas/AgentBudget"
          x-go-type-skip-optional-pointer: false
        operator_config: {$ref: "#/components/schemas/OperatorConfig"}
    Scope:
      type: string
      enum: ["messages:read", "messages:write", "files:read", "files:write", "users:read", "events:subscribe"]
    Token:
      type: object
      required: [id, principal_id, name, scopes, created_at]
      properties:
        id: {$ref: "#/components/schemas/Id"}
        principal_id: {$ref: "#/components/schemas/Id"}
        name: {type: string}
        scopes: {type: array, items: {$ref: "#/components/schemas/Scope"}}
        created_at: {$ref: "#/components/schemas/Time"}
        created_by:
          description: Absent for a token made with `bothy token create`.
          $ref: "#/components/schemas/Id"
        expires_at: {$ref: "#/components/schemas/Time"}
        parent_token_id:
          description: The token that it was made with, and ends with.
          $ref: "#/components/schemas/Id"
        token:
          description: The secret. Only in the answer that created it.
          type: string
        last_used_at:
          description: To within `auth.last_used_interval`.
          $ref: "#/components/schemas/Time"
    TokenList:
      type: object
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Token"}}
        next_cursor: {$ref: "#/components/schemas/Id"}
    TokenCreate:
      type: object
      additionalProperties: false
      required: [name]
      properties:
        name: {$ref: "#/components/schemas/Name"}
        scopes:
          description: Only for apps, which need at least one.
          type: array
          items: {$ref: "#/components/schemas/Scope"}
        expires_at:
          type: string
          format: date-time
          x-go-type-skip-optional-pointer: false
    SubjectKind:
      type: string
      enum: [user, group, agent, app]
    TargetKind:
      type: string
      enum: [instance, space, channel]
    Level:
      description: Each level includes the ones before it.
      type: string
      enum: [read, write, trigger]
    Capability:
      description: >-
        `upload` needs `write`, and `approve_actions` needs `trigger`.
      type: string
      enum: [upload, approve_actions, manage]
    Grant:
      type: object
      required: [id, subject_kind, subject_id, target_kind, level, capabilities, created_by,
        created_at]
      properties:
        id: {$ref: "#/components/schemas/Id"}
        subject_kind: {$ref: "#/components/schemas/SubjectKind"}
        subject_id: {$ref: "#/components/schemas/Id"}
        target_kind: {$ref: "#/components/schemas/TargetKind"}
        target_id: {$ref: "#/components/schemas/Id"}
        level: {$ref: "#/components/schemas/Level"}
        capabilities: {type: array, items: {$ref: "#/components/schemas/Capability"}}
        reason: {type: string}
        created_by: {$ref: "#/components/schemas/Id"}
        created_at: {$ref: "#/components/schemas/Time"}
        expires_at: {$ref: "#/components/schemas/Time"}
        revoked_at: {$ref: "#/components/schemas/Time"}
        redundant:
          description: >-
            Only in the answer that creates the grant. True if it changes
            nothing, as `GrantPreview` explains.
          type: boolean
        existed:
          description: >-
            Only in the answer that creates the grant. True if `unless_exists`
            has found this grant.
          type: boolean
    GrantPreview:
      type: object
      required: [redundant, reasons]
      properties:
        redundant:
          description: >-
            True if the subject holds all of these rights on the target anyway,
            for at least as long.
          type: boolean
        reasons:
          description: >-
            What gives the subject rights on the target without this grant, and
            outlasts it. For a group, its own grants and those of `everyone`
            count, the latter only if it has no guests.
          type: array
          items: {$ref: "#/components/schemas/AccessReason"}
    GrantList:
      type: object
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Grant"}}
        next_cursor: {$ref: "#/components/schemas/Id"}
    GrantCreate:
      type: object
      additionalProperties: false
      required: [subject_kind, subject_id, target_kind, level]
      properties:
        subject_kind: {$ref: "#/components/schemas/SubjectKind"}
        subject_id: {$ref: "#/components/schemas/Id"}
        target_kind: {$ref: "#/components/schemas/TargetKind"}
        target_id:
          description: Required for a space or a channel, absent for the instance.
          $ref: "#/components/schemas/Id"
        level: {$ref: "#/components/schemas/Level"}
        capabilities: {type: array, items: {$ref: "#/components/schemas/Capability"}}
        expires_at:
          type: string
          format: date-time
          x-go-type-skip-optional-pointer: false
        unless_exists:
          description: >-
            Stores nothing if a grant with the same subject, target, rights and
            end is in force, and answers with that one.
          type: boolean
        reason: {type: string, maxLength: 1000}
    AccessSource:
      type: string
      enum: [owner, grant, operator, member]
    AccessReason:
      type: object
      required: [source]
      properties:
        source: {$ref: "#/components/schemas/AccessSource"}
        grant:
          $ref: "#/components/schemas/Grant"
          x-go-type-skip-optional-pointer: false
    Access:
      type: object
      required: [principal, level, capabilities, reasons]
      properties:
        principal: {$ref: "#/components/schemas/PrincipalRef"}
        level: {$ref: "#/components/schemas/Level"}
        capabilities: {type: array, items: {$ref: "#/components/schemas/Capability"}}
        reasons: {type: array, items: {$ref: "#/components/schemas/AccessReason"}}
    MyAccess:
      description: >-
        What the caller holds. Answers have it and events do not, and it can
        change while `version` stays. `read_only`, `archived`, `posting` and
        the scopes of a token still limit its use.
      type: object
      required: [level, capabilities]
      properties:
        level: {$ref: "#/components/schemas/Level"}
        capabilities: {type: array, items: {$ref: "#/components/schemas/Capability"}}
    AccessList:
      type: object
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Access"}}
        next_cursor: {$ref: "#/components/schemas/Id"}
    AuditEntry:
      description: Holds ids, codes and the names of what was administered, never message text or file names.
      type: object
      required: [id, occurred_at, action, target_kind, details]
      properties:
        id: {$ref: "#/components/schemas/Id"}
        occurred_at: {$ref: "#/components/schemas/Time"}
        action: {type: string}
        actor_id:
          description: Absent for the server itself and for host commands.
          $ref: "#/components/schemas/Id"
        target_kind: {type: string}
        target_id: {$ref: "#/components/schemas/Id"}
        details: {type: object, additionalProperties: {type: string}}
        correlation_id: {$ref: "#/components/schemas/Id"}
    AuditList:
      type: object
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/AuditEntry"}}
        next_cursor: {$ref: "#/components/schemas/Id"}
    Space:
      type: object
      required: [id, name, version, created_at]
      properties:
        id: {$ref: "#/components/schemas/Id"}
        name: {type: string}
        default_operator_agent_id: {$ref: "#/components/schemas/Id"}
        retention_days:
          description: >-
            How long its channels keep messages, unless they have a period of
            their own. Absent means for good.
          type: integer
        my_access:
          description: Absent for a caller who has rights only on channels in it.
          $ref: "#/components/schemas/MyAccess"
        version: {type: integer, format: int64}
        created_at: {$ref: "#/components/schemas/Time"}
    SpaceList:
      type: object
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Space"}}
        next_cursor: {$ref: "#/components/schemas/Id"}
    SpaceCreate:
      type: object
      additionalProperties: false
      required: [name]
      properties:
        name: {$ref: "#/components/schemas/Name"}
        default_operator_agent_id:
          description: >-
            Has `write` in every channel of the space that is not private and
            has no operator of its own.
          $ref: "#/components/schemas/Id"
    SpaceUpdate:
      type: object
      additionalProperties: false
      properties:
        name:
          type: string
          maxLength: 100
          x-go-type-skip-optional-pointer: false
        default_operator_agent_id: {$ref: "#/components/schemas/Id"}
        clear_default_operator:
          description: Leaves the space without an operator.
          type: boolean
        retention_days:
          description: >-
            Older messages are removed at once, for good, from each channel
            without a period of its own. Zero keeps them.
          type: integer
          minimum: 0
          maximum: 36500
          x-go-type-skip-optional-pointer: false
    Retention:
      description: Days for which things are kept. Zero means for good.
      type: object
      required: [direct_days, run_days, audit_days]
      properties:
        direct_days: {type: integer, description: Messages in direct conversations.}
        run_days: {type: integer, description: Runs that have ended.}
        audit_days: {type: integer, description: Entries of the audit log.}
    RetentionPreview:
      type: object
      required: [before, messages, with_files, pinned, channels]
      properties:
        before:
          description: Messages that were written before this time would go.
          $ref: "#/components/schemas/Time"
        messages:
          description: How many, without deleted ones and system lines.
          type: integer
          format: int64
        with_files: {type: integer, format: int64, description: How many of them have files.}
        pinned: {type: integer, format: int64, description: How many of them are pinned.}
        channels: {type: integer, format: int64, description: In how many channels they lie.}
    ChannelKind:
      type: string
      enum: [text, forum, dm]
    Posting:
      description: >-
        Who can write in the main thread of a channel, or open a post in a
        forum. With `managers`, other writers get 403 with the reason
        `managers_only`, and still react and reply in threads. The default is
        `writers`, which also holds in old events that lack the member.
      type: string
      enum: [writers, managers]
    Channel:
      type: object
      required: [id, name, kind, private, read_only, archived, topic, prompt, require_mention,
        thread_require_mention, auto_thread, version, created_at]
      properties:
        id: {$ref: "#/components/schemas/Id"}
        space_id: {$ref: "#/components/schemas/Id"}
        name: {type: string}
        kind: {$ref: "#/components/schemas/ChannelKind"}
        private:
          description: Reached only by grants on the channel itself.
          type: boolean
        has_guests:
          description: A guest can read it. Absent means false.
          type: boolean
        posting: {$ref: "#/components/schemas/Posting"}
        auto_join:
          description: Its readers are in it until they leave. Absent means true.
          type: boolean
          x-go-type-skip-optional-pointer: false
        read_only: {type: boolean}
        archived: {type: boolean}
        topic: {type: string}
        prompt:
          description: Instructions that agents get with the context of a run.
          type: string
        main_thread_id:
          description: Absent in a forum.
          $ref: "#/components/schemas/Id"
        operator_agent_id:
          description: Overrides the operator of the space. In a direct conversation, its agent.
          $ref: "#/components/schemas/Id"
        require_mention:
          description: When false, a message that mentions nobody goes to the operator.
          type: boolean
        thread_require_mention:
          description: >-
            When false, a message that mentions nobody goes to the agent that
            last ran in its thread.
          type: boolean
        auto_thread:
          description: >-
            When true, a run triggered in the main thread lives in a new thread
            under its trigger. Where only managers post, it always does.
          type: boolean
        allow_handoffs:
          description: >-
            When true, a reply that mentions one other agent starts that agent.
            Absent means false.
          type: boolean
        retention_days:
          description: >-
            How long it keeps messages. Zero means for good. Absent means as
            its space does, and in a direct conversation for good.
          type: integer
          x-go-type-skip-optional-pointer: false
        version: {type: integer, format: int64}
        created_at: {$ref: "#/components/schemas/Time"}
        my_access: {$ref: "#/components/schemas/MyAccess"}
        member_ids:
          description: Only in a direct conversation.
          type: array
          items: {$ref: "#/components/schemas/Id"}
    ChannelList:
      type: object
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Channel"}}
        next_cursor: {$ref: "#/components/schemas/Id"}
    ChannelCreate:
      type: object
      additionalProperties: false
      required: [name]
      properties:
        name: {$ref: "#/components/schemas/Name"}
        kind: {$ref: "#/components/schemas/ChannelKind"}
        private: {type: boolean}
        topic: {type: string, maxLength: 1000}
        posting: {$ref: "#/components/schemas/Posting"}
        allow_handoffs: {type: boolean}
        auto_join:
          description: Its readers are in it until they leave. The default is true.
          type: boolean
          x-go-type-skip-optional-pointer: false
    ChannelUpdate:
      type: object
      additionalProperties: false
      properties:
        posting: {$ref: "#/components/schemas/Posting"}
        auto_join:
          description: It concerns those who have neither joined nor left.
          type: boolean
          x-go-type-skip-optional-pointer: false
        name:
          type: string
          maxLength: 100
          x-go-type-skip-optional-pointer: false
        topic:
          type: string
          maxLength: 1000
          x-go-type-skip-optional-pointer: false
        prompt:
          type: string
          maxLength: 10000
          x-go-type-skip-optional-pointer: false
        private:
          type: boolean
          x-go-type-skip-optional-pointer: false
        read_only:
          type: boolean
          x-go-type-skip-optional-pointer: false
        archived:
          type: boolean
          x-go-type-skip-optional-pointer: false
        operator_agent_id: {$ref: "#/components/schemas/Id"}
        clear_operator:
          description: Removes the override, so that the channel inherits again.
          type: boolean
        retention_days:
          description: >-
            Older messages are removed at once, for good. Zero keeps them,
            whatever the space says.
          type: integer
          minimum: 0
          maximum: 36500
          x-go-type-skip-optional-pointer: false
        clear_retention:
          description: Lets the channel keep messages for as long as its space says.
          type: boolean
        require_mention:
          type: boolean
          x-go-type-skip-optional-pointer: false
        thread_require_mention:
          type: boolean
          x-go-type-skip-optional-pointer: false
        allow_handoffs:
          type: boolean
          x-go-type-skip-optional-pointer: false
        auto_thread:
          type: boolean
          x-go-type-skip-optional-pointer: false
    DMCreate:
      type: object
      additionalProperties: false
      required: [user_ids]
      properties:
        user_ids:
          description: >-
            The other people, up to `message.max_dm_members` with the caller,
            or one agent. Empty opens a conversation with oneself.
          type: array
          items: {$ref: "#/components/schemas/Id"}
    Tag:
      type: object
      required: [id, channel_id, name]
      properties:
        id: {$ref: "#/components/schemas/Id"}
        channel_id: {$ref: "#/components/schemas/Id"}
        name: {type: string}
    TagList:
      type: object
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Tag"}}
        next_cursor: {$ref: "#/components/schemas/Id"}
    TagName:
      type: object
      additionalProperties: false
      required: [name]
      properties:
        name: {$ref: "#/components/schemas/Name"}
    ThreadKind:
      type: string
      enum: [main, thread]
    ThreadState:
      type: string
      enum: [open, closed]
    TitleSource:
      description: Whether someone gave the title, or it was taken from a message.
      type: string
      enum: [user, derived]
    Thread:
      type: object
      required: [id, channel_id, kind, state, title, title_source, tag_ids, last_seq, created_by,
        version, created_at]
      properties:
        id: {$ref: "#/components/schemas/Id"}
        channel_id: {$ref: "#/components/schemas/Id"}
        kind: {$ref: "#/components/schemas/ThreadKind"}
        state: {$ref: "#/components/schemas/ThreadState"}
        title: {type: string}
        title_source: {$ref: "#/components/schemas/TitleSource"}
        parent_message_id: {$ref: "#/components/schemas/Id"}
        tag_ids: {type: array, items: {$ref: "#/components/schemas/Id"}}
        operator_agent_id:
          description: The operator of the channel when the thread was created.
          $ref: "#/components/schemas/Id"
        first_seq:
          description: >-
            The `thread_seq` of the oldest message that retention has left, or
            `last_seq` + 1 if there is none. Absent means 1.
          type: integer
          format: int64
        last_seq:
          description: The `thread_seq` of the newest message.
          type: integer
          format: int64
        imported_seq:
          description: All messages up to this `thread_seq` are imported, and count as read.
          type: integer
          format: int64
        last_message_at: {$ref: "#/components/schemas/Time"}
        created_by: {$ref: "#/components/schemas/Id"}
        version:
          description: Counts changes to the thread itself, not its messages.
          type: integer
          format: int64
        created_at: {$ref: "#/components/schemas/Time"}
    ThreadList:
      type: object
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Thread"}}
        next_cursor: {$ref: "#/components/schemas/Id"}
    ThreadCreate:
      type: object
      additionalProperties: false
      properties:
        title: {$ref: "#/components/schemas/Title"}
        parent_message_id: {$ref: "#/components/schemas/Id"}
        tag_ids: {type: array, items: {$ref: "#/components/schemas/Id"}, maxItems: 100}
        first_message:
          $ref: "#/components/schemas/MessageCreate"
          x-go-type-skip-optional-pointer: false
    ThreadCreated:
      type: object
      required: [thread]
      properties:
        thread: {$ref: "#/components/schemas/Thread"}
        first_message:
          $ref: "#/components/schemas/Message"
          x-go-type-skip-optional-pointer: false
    ThreadUpdate:
      type: object
      additionalProperties: false
      properties:
        title:
          type: string
          maxLength: 300
          x-go-type-skip-optional-pointer: false
        tag_ids:
          description: Replaces all tags.
          type: array
          items: {$ref: "#/components/schemas/Id"}
          maxItems: 100
    ThreadMove:
      type: object
      additionalProperties: false
      required: [channel_id]
      properties:
        channel_id: {$ref: "#/components/schemas/Id"}
    MessageKind:
      description: >-
        Clients send `text`, or `voice` with one audio file that has passed its
        check (409 `file_not_ready` until then). Any other kind is refused as
        `not_enabled`. The server writes `system` lines, the `run` message that
        anchors a run, and the `card` with which a run asks.
      type: string
      enum: [text, system, run, voice, card]
    Origin:
      description: Set by the server from the kind of the author, or `import` for what was written elsewhere.
      type: string
      enum: [human, agent, app, system, import]
    TriggerState:
      description: What became of a message that was meant for an agent.
      type: string
      enum: [received, queued, working, done, failed, cancelled, followup_delivered]
    MessageCreate:
      type: object
      additionalProperties: false
      required: [client_msg_id]
      properties: &messageMembers
        client_msg_id:
          description: >-
            A UUIDv7 that the client makes once per message and repeats on a
            retry.
          $ref: "#/components/schemas/Id"
        content_md:
          description: >-
            CommonMark, stored byte for byte, up to `message.max_content_bytes`
            (413). May be blank only with attachments.
          type: string
        kind: {$ref: "#/components/schemas/MessageKind"}
        reply_to_message_id:
          description: A message of the same thread.
          $ref: "#/components/schemas/Id"
        attachment_file_ids:
          description: >-
            Up to `message.max_attachments` of the author's own completed
            uploads for this channel; needs `upload`. Any other file gives 409
            with reason `file_not_attachable`.
          type: array
          items: {$ref: "#/components/schemas/Id"}
        duration_ms:
          description: >-
            With the kind `voice`, how long the recording is. Up to
            `voice.max_duration`. Whatever it says, a recording larger than
            `voice.max_bytes` is refused with `limit_reached`.
          type: integer
          format: int64
          minimum: 0
        mention_ids:
          description: >-
            If present, must equal the mentions that the server finds in the
            text.
          type: array
          items: {$ref: "#/components/schemas/Id"}
        silent: {type: boolean}
        clear_draft:
          description: >-
            Discards the author's draft for the thread. With `draft_revisions`,
            it does so only if the draft has one of them, and a save of one of
            them that arrives later changes nothing.
          type: boolean
        draft_revisions: {$ref: "#/components/schemas/DraftRevisions"}
        skip_agents:
          description: >-
            The message starts no run, is no follow-up and answers no question,
            whatever it mentions. A repeat must have the same value.
          type: boolean
        run_id:
          description: Refused as `not_enabled`.
          $ref: "#/components/schemas/Id"
        components:
          description: Refused as `not_enabled` unless empty.
          type: array
          items: {type: object}
    RunReply:
      description: A MessageCreate whose `client_msg_id` is optional.
      type: object
      additionalProperties: false
      properties: *messageMembers
    Attachment:
      type: object
      required: [position, file]
      properties:
        position: {type: integer, minimum: 1}
        file: {$ref: "#/components/schemas/File"}
    Reaction:
      type: object
      required: [emoji, count]
      properties:
        emoji: {type: string}
        count: {type: integer}
    Trust:
      description: >-
        How far an agent may follow a message: it is the `trigger`; its author
        is `authorized` to trigger agents here; the agent wrote it (`self`);
        anyone else did, or it was imported (`unverified`); or it is a `system` line.
      type: string
      enum: [trigger, authorized, self, unverified, system]
    Message:
      type: object
      required: [id, thread_id, channel_id, thread_seq, author, client_msg_id, origin, kind,
        content_md, content_format, silent, attachments, mention_ids, reactions, pinned, components,
        version, created_at]
      properties:
        id: {$ref: "#/components/schemas/Id"}
        thread_id: {$ref: "#/components/schemas/Id"}
        channel_id: {$ref: "#/components/schemas/Id"}
        thread_seq:
          description: Counts from 1 in each thread, without gaps.
          type: integer
          format: int64
        author: {$ref: "#/components/schemas/PrincipalRef"}
        client_msg_id: {$ref: "#/components/schemas/Id"}
        origin: {$ref: "#/components/schemas/Origin"}
        kind: {$ref: "#/components/schemas/MessageKind"}
        content_md: {type: string}
        content_format:
          description: 1 is CommonMark without raw HTML.
          type: integer
        content_truncated:
          description: Only in events. Fetch the message for the whole text.
          type: boolean
        silent: {type: boolean}
        quiet:
          description: >-
            It is unread for nobody, like the trigger and the anchor of an automatic run,
            an anchor in a direct conversation, or an imported message.
            A schedule's trigger stops being quiet when its run replies.
          type: boolean
        attachments:
          description: In position order.
          type: array
          items: {$ref: "#/components/schemas/Attachment"}
        mention_ids: {type: array, items: {$ref: "#/components/schemas/Id"}}
        reactions: {type: array, items: {$ref: "#/components/schemas/Reaction"}}
        pinned: {type: boolean}
        components:
          description: On a card, its question or approval.
          type: array
          items: {$ref: "#/components/schemas/RunInput"}
        system_code:
          description: What a system line says. So far `thread.reopened`, `thread.moved` or `history.imported`.
          type: string
        linked_thread_id:
          description: >-
            On the line `thread.moved`, the thread that its author has moved to
            this channel. It may have moved on since.
          $ref: "#/components/schemas/Id"
        reply_to_message_id: {$ref: "#/components/schemas/Id"}
        run_id:
          description: The run that this message anchors.
          $ref: "#/components/schemas/Id"
        automation:
          description: >-
            What has posted it. If the author is a person, it is the trigger of a run,
            posted on that sponsor's behalf.
          $ref: "#/components/schemas/AutomationRef"
          x-go-type-skip-optional-pointer: false
        trigger_state: {$ref: "#/components/schemas/TriggerState"}
        trigger_state_reason: {type: string}
        trust: {$ref: "#/components/schemas/Trust"}
        version: {type: integer, format: int64}
        created_at: {$ref: "#/components/schemas/Time"}
        deleted_at: {$ref: "#/components/schemas/Time"}
        edited_at: {$ref: "#/components/schemas/Time"}
        my_reactions:
          description: The caller's own emoji. Never in events.
          type: array
          items: {type: string}
    MessagePage:
      type: object
      required: [items, has_more_before, has_more_after]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Message"}}
        has_more_before: {type: boolean}
        has_more_after: {type: boolean}
        threads:
          description: The readable threads under these messages.
          type: array
          items: {$ref: "#/components/schemas/Thread"}
    MessageList:
      type: object
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Message"}}
        next_cursor: {$ref: "#/components/schemas/Id"}
    MessageEdit:
      type: object
      additionalProperties: false
      required: [content_md]
      properties:
        content_md: {type: string}
        mention_ids: {type: array, items: {$ref: "#/components/schemas/Id"}}
    Revision:
      description: >-
        A text that a message had before an edit.
      type: object
      required: [id, content_md, created_at, replaced_at]
      properties:
        id: {$ref: "#/components/schemas/Id"}
        content_md: {type: string}
        created_at: {$ref: "#/components/schemas/Time"}
        replaced_at: {$ref: "#/components/schemas/Time"}
    RevisionList:
      type: object
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Revision"}}
        next_cursor: {$ref: "#/components/schemas/Id"}
    SearchRange:
      description: >-
        A match, in Unicode code points from the start of the snippet.
      type: object
      required: [start, end]
      properties:
        start: {type: integer}
        end: {type: integer}
    SearchHit:
      type: object
      required: [message, snippet, matches]
      properties:
        message: {$ref: "#/components/schemas/Message"}
        snippet:
          description: Plain text around the first match.
          type: string
        matches: {type: array, items: {$ref: "#/components/schemas/SearchRange"}}
        file_id:
          description: The attachment from whose text or transcript the snippet is.
          $ref: "#/components/schemas/Id"
        file_name:
          description: The name of that attachment.
          type: string
        in_title:
          description: The snippet is from the title of the message's thread.
          type: boolean
    SearchResult:
      type: object
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/SearchHit"}}
        next_cursor: {$ref: "#/components/schemas/Id"}
    Draft:
      type: object
      required: [thread_id, content_md, file_ids, updated_at]
      properties:
        thread_id: {$ref: "#/components/schemas/Id"}
        content_md: {type: string}
        file_ids: {type: array, items: {$ref: "#/components/schemas/Id"}}
        reply_to_message_id: {$ref: "#/components/schemas/Id"}
        revision:
          description: >-
            Names this state of the draft. Absent if the thread has never had
            one, and in a truncated event.
          $ref: "#/components/schemas/Id"
        updated_at: {$ref: "#/components/schemas/Time"}

    SavedText:
      type: object
      required: [id, name, content_md, created_by, version, updated_at]
      properties:
        id: {$ref: "#/components/schemas/Id"}
        name: {type: string}
        content_md: {type: string}
        channel_id:
          description: Absent for a text that is its author's alone.
          $ref: "#/components/schemas/Id"
        created_by: {$ref: "#/components/schemas/Id"}
        version: {type: integer, format: int64}
        updated_at: {$ref: "#/components/schemas/Time"}

    Export:
      description: A zip of a channel or of a person's data, for the one who has asked for it.
      type: object
      required: [id, state, percent, message_count, file_count, created_at]
      properties:
        id: {$ref: "#/components/schemas/Id"}
        channel_id:
          description: Exactly one of this and `user_id` is present.
          $ref: "#/components/schemas/Id"
        user_id: {$ref: "#/components/schemas/Id"}
        state: {$ref: "#/components/schemas/ExportState"}
        reason: {$ref: "#/components/schemas/ExportReason"}
        percent:
          description: An estimate of how much is done. It goes back if the export has to start again.
          type: integer
          minimum: 0
          maximum: 100
        message_count:
          description: The messages written so far.
          type: integer
          format: int64
        file_count:
          description: The files written so far.
          type: integer
          format: int64
        size_bytes:
          description: Present while it is `ready`.
          type: integer
          format: int64
        created_at: {$ref: "#/components/schemas/Time"}
        expires_at:
          description: When it goes, which is `export.ttl` after it has ended. Absent until it has ended.
          $ref: "#/components/schemas/Time"
    ExportState:
      description: Only one that is `ready` can be downloaded. Ask again for one that has `failed` or is `withdrawn`.
      type: string
      enum: [queued, running, ready, failed, withdrawn]
    ExportReason:
      description: >-
        Why an export has `failed` or is `withdrawn`. `content_removed`: a message or file in it
        was deleted, has expired or is no longer served. `person_erased`: somebody was erased.
        `access_lost`: you may no longer have all of it. `storage_full` and `storage_unavailable`:
        the file store did not take it. `file_lost`: the store no longer has it. `internal`: the
        server's log says why. Later versions may add more.
      type: string
      enum: [content_removed, person_erased, access_lost, storage_full, storage_unavailable, file_lost, internal]
    ExportCreate:
      description: Give exactly one member.
      type: object
      additionalProperties: false
      properties:
        channel_id: {$ref: "#/components/schemas/Id"}
        user_id: {$ref: "#/components/schemas/Id"}
    ExportList:
      type: object
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Export"}}

    SavedTextList:
      type: object
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/SavedText"}}
        next_cursor: {$ref: "#/components/schemas/Id"}

    SavedTextCreate:
      type: object
      additionalProperties: false
      required: [name, content_md]
      properties:
        name:
          description: Differs from the others in its list by more than case.
          type: string
          maxLength: 100
        content_md:
          description: Up to `saved_texts.max_bytes`.
          type: string
        channel_id:
          description: Shares it with all who read this channel; needs `write`.
          $ref: "#/components/schemas/Id"

    SavedTextUpdate:
      type: object
      additionalProperties: false
      properties:
        name:
          type: string
          maxLength: 100
          x-go-type-skip-optional-pointer: false
        content_md:
          type: string
          x-go-type-skip-optional-pointer: false

    DraftRevisions:
      description: >-
        The revisions of a draft that the writer has seen or has tried to save,
        newest first.
      type: array
      maxItems: 64
      items: {$ref: "#/components/schemas/Id"}
    DraftList:
      type: object
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Draft"}}
        next_cursor: {$ref: "#/components/schemas/Id"}
    DraftPut:
      type: object
      additionalProperties: false
      required: [content_md]
      properties:
        content_md: {type: string}
        file_ids:
          description: Up to `message.max_attachments` of your own uploads.
          type: array
          items: {$ref: "#/components/schemas/Id"}
        reply_to_message_id:
          description: The message to quote. It is checked when the message is sent.
          $ref: "#/components/schemas/Id"
        revision:
          description: >-
            A UUID that the client makes for each new state of the draft, and
            repeats on a retry. Without it, the write replaces any draft.
          $ref: "#/components/schemas/Id"
        replaces: {$ref: "#/components/schemas/DraftRevisions"}
    ReadState:
      description: >-
        The counts leave out one's own and deleted messages, and stop at
        `sync.unread_count_max`.
      type: object
      required: [thread_id, channel_id, last_read_seq, last_seq, unread_count, mention_count]
      properties:
        thread_id: {$ref: "#/components/schemas/Id"}
        channel_id: {$ref: "#/components/schemas/Id"}
        last_read_seq: {type: integer, format: int64}
        last_seq:
          description: The newest message that the counts cover.
          type: integer
          format: int64
        unread_count: {type: integer}
        mention_count: {type: integer}
        following:
          description: You follow the thread. Absent means false.
          type: boolean
        closed:
          description: The thread is closed. Absent means false.
          type: boolean
        unread_marks:
          description: How often you have marked the thread as unread. Absent means 0.
          type: integer
          format: int64
    FollowPut:
      type: object
      additionalProperties: false
      required: [following]
      properties:
        following: {type: boolean}

    NotificationLevelPut:
      type: object
      additionalProperties: false
      required: [level]
      properties:
        level: {$ref: "#/components/schemas/NotificationLevel"}

    StarPut:
      type: object
      additionalProperties: false
      required: [starred]
      properties:
        starred: {type: boolean}

    MembershipPut:
      type: object
      additionalProperties: false
      required: [joined]
      properties:
        joined: {type: boolean}

    NotificationLevel:
      description: >-
        `mentions`, the default, means mentions, followed threads, direct
        messages, cards and your runs. `all` adds every other message, and `none`
        leaves only mentions.
      type: string
      enum: [all, mentions, none]

    ChannelPreferences:
      type: object
      required: [channel_id, level, starred]
      properties:
        channel_id: {$ref: "#/components/schemas/Id"}
        level: {$ref: "#/components/schemas/NotificationLevel"}
        starred: {type: boolean}
        joined:
          description: >-
            If it is absent, you are in a private channel, a direct conversation
            and a channel with `auto_join`.
          type: boolean
          x-go-type-skip-optional-pointer: false

    ChannelPreferencesPayload:
      description: >-
        Of `channel_preferences.updated`.
      type: object
      required: [preferences]
      properties:
        preferences: {$ref: "#/components/schemas/ChannelPreferences"}

    PushKey:
      type: object
      required: [public_key]
      properties:
        public_key:
          description: The `applicationServerKey`, an uncompressed P-256 point in base64url.
          type: string

    PushSubscriptionCreate:
      description: What `PushSubscription.toJSON()` gives in a browser, and a name.
      type: object
      additionalProperties: false
      required: [endpoint, keys]
      properties:
        endpoint:
          description: An https URL at a public address, unless `outbound.allow_networks` admits another.
          type: string
          pattern: "^[!-~]+$"
          maxLength: 2048
        keys: {$ref: "#/components/schemas/PushSubscriptionKeys"}
        name:
          description: What the list of devices calls it. Without one, it keeps the name that it has.
          $ref: "#/components/schemas/Name"
        expirationTime:
          description: Ignored, since the push service tells when a subscription has ended.
          type: [number, "null"]
          format: double

    PushSubscriptionKeys:
      type: object
      additionalProperties: false
      required: [p256dh, auth]
      properties:
        p256dh:
          description: An uncompressed P-256 point in base64url.
          type: string
          maxLength: 100
        auth:
          description: 16 bytes in base64url.
          type: string
          maxLength: 100

    PushSubscription:
      description: A device that gets pushes. No answer holds its endpoint or its keys.
      type: object
      required: [id, name, service, current, created_at]
      properties:
        id: {$ref: "#/components/schemas/Id"}
        name:
          description: Empty if it was given none.
          type: string
        service:
          description: The host of the endpoint.
          type: string
        current:
          description: It was made with the login or token of this request.
          type: boolean
        created_at: {$ref: "#/components/schemas/Time"}
        last_sent_at:
          description: When the push service last took a push.
          $ref: "#/components/schemas/Time"
        last_failure:
          description: Absent once a later push was taken.
          $ref: "#/components/schemas/PushFailure"

    PushSubscriptionList:
      type: object
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/PushSubscription"}}
        next_cursor: {$ref: "#/components/schemas/Id"}

    PushSubscriptionPayload:
      description: >-
        Of `push_subscriptions.changed`: a subscription was added, renamed or
        removed. Load the list again.
      type: object
      required: [subscription_id]
      properties:
        subscription_id: {$ref: "#/components/schemas/Id"}

    PushOutcome:
      description: >-
        `sent`: the push service has taken it. `gone`: the service no longer
        knows the subscription, which is now deleted. `refused`: the service will
        not take it, or its address is not allowed. `unavailable`: the service is
        busy, has failed or did not answer.
      type: string
      enum: [sent, gone, refused, unavailable]

    PushFailure:
      type: object
      required: [outcome, at]
      properties:
        outcome: {$ref: "#/components/schemas/PushOutcome"}
        at: {$ref: "#/components/schemas/Time"}

    PushTestResult:
      type: object
      required: [outcome]
      properties:
        outcome: {$ref: "#/components/schemas/PushOutcome"}

    PushPayload:
      description: What a device gets once it has decrypted a push, in the form of declarative Web Push.
      type: object
      required: [web_push, notification]
      properties:
        web_push:
          description: Always 8030, which marks the form.
          type: integer
        notification: {$ref: "#/components/schemas/PushNotification"}
        app_badge:
          description: The `unread_count` of the inbox. A test has none.
          type: integer
          x-go-type-skip-optional-pointer: false

    PushNotification:
      type: object
      required: [title, body, navigate, tag, data]
      properties:
        title:
          description: Who and where.
          type: string
        body:
          description: The first words, or without `show_text` only what kind of thing it is.
          type: string
        navigate:
          description: The URL that a tap opens.
          type: string
        tag:
          description: >-
            A notification replaces the one with the same tag. It is the id of the
            thread, for a card that of its message, and for a test `test`.
          type: string
        app_badge:
          description: The same as beside `notification`, because browsers differ in where they look.
          type: integer
          x-go-type-skip-optional-pointer: false
        data: {$ref: "#/components/schemas/PushData"}

    PushKind:
      type: string
      enum: [mention, dm, reply, run_ended, approval, question, test]

    PushData:
      description: A test has only `kind` and `principal_id`.
      type: object
      required: [kind, principal_id]
      properties:
        kind: {$ref: "#/components/schemas/PushKind"}
        principal_id:
          description: Whom it is for.
          $ref: "#/components/schemas/Id"
        channel_id: {$ref: "#/components/schemas/Id"}
        thread_id: {$ref: "#/components/schemas/Id"}
        thread_seq:
          description: Reading the thread up to here makes it read.
          type: integer
          format: int64
        message_id:
          description: Absent for a run that has ended without a reply.
          $ref: "#/components/schemas/Id"
        run_id:
          description: For a card and for `run_ended`.
          $ref: "#/components/schemas/Id"

    TimeOfDay:
      description: Hours and minutes, such as `07:30`.
      type: string
      pattern: "^([01][0-9]|2[0-3]):[0-5][0-9]$"

    QuietHours:
      description: >-
        Every day from `from` up to, but not including, `until`. An `until`
        before `from` lies on the next day. The two must differ.
      type: object
      additionalProperties: false
      required: [from, until]
      properties:
        from: {$ref: "#/components/schemas/TimeOfDay"}
        until: {$ref: "#/components/schemas/TimeOfDay"}

    Weekday:
      type: string
      enum: [mon, tue, wed, thu, fri, sat, sun]

    NotificationSettings:
      description: Hours and days are those of the person's `time_zone`, or of UTC without one.
      type: object
      required: [quiet_days, show_text, version]
      properties:
        quiet_hours: {$ref: "#/components/schemas/QuietHours"}
        quiet_days:
          description: Days that are quiet from midnight to midnight, Monday first.
          type: array
          items: {$ref: "#/components/schemas/Weekday"}
        paused_until:
          description: Nothing notifies before this time. No event tells that it has passed.
          $ref: "#/components/schemas/Time"
        show_text:
          description: Whether a notification shows the first words, and the title of a thread.
          type: boolean
        version: {type: integer, format: int64}

    NotificationSettingsUpdate:
      type: object
      additionalProperties: false
      properties:
        quiet_hours: {$ref: "#/components/schemas/QuietHours"}
        clear_quiet_hours:
          description: Removes `quiet_hours`.
          type: boolean
        quiet_days:
          description: Replaces the list.
          type: array
          maxItems: 7
          items: {$ref: "#/components/schemas/Weekday"}
          x-go-type-skip-optional-pointer: false
        paused_until:
          description: A time in the future.
          type: string
          format: date-time
          x-go-type-skip-optional-pointer: false
        clear_pause:
          description: Removes `paused_until`.
          type: boolean
        show_text:
          type: boolean
          x-go-type-skip-optional-pointer: false

    NotificationSettingsPayload:
      description: >-
        Of `notification_settings.updated`.
      type: object
      required: [settings]
      properties:
        settings: {$ref: "#/components/schemas/NotificationSettings"}

    InboxItemKind:
      type: string
      enum: [mention, reply, dm, approval, question, run_ended]

    InboxItem:
      type: object
      required: [id, kind, channel_id, thread_id, unread, occurred_at, thread]
      properties:
        id:
          description: >-
            That of the message for a mention or a card, of the thread for `reply`
            and `dm`, and of the run for `run_ended`.
          $ref: "#/components/schemas/Id"
        kind: {$ref: "#/components/schemas/InboxItemKind"}
        channel_id: {$ref: "#/components/schemas/Id"}
        thread_id: {$ref: "#/components/schemas/Id"}
        unread: {type: boolean}
        occurred_at: {$ref: "#/components/schemas/Time"}
        message_id:
          description: Absent only for a run that has ended without a reply.
          $ref: "#/components/schemas/Id"
        run_id:
          description: For a card and for `run_ended`.
          $ref: "#/components/schemas/Id"
        thread: {$ref: "#/components/schemas/Thread"}
        message: {$ref: "#/components/schemas/Message"}
        run:
          description: Without its text, steps and `input`.
          $ref: "#/components/schemas/Run"

    InboxPage:
      type: object
      required: [items, unread_count, head_seq]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/InboxItem"}}
        next_cursor: {$ref: "#/components/schemas/Id"}
        unread_count:
          description: Of all pages, open cards included. It stops at `sync.unread_count_max`.
          type: integer
        head_seq:
          description: The inbox covers the events up to this one.
          type: integer
          format: int64

    InboxRead:
      description: Without a member, it means all items.
      type: object
      additionalProperties: false
      properties:
        item_ids:
          description: Only these items. Unknown ids are ignored.
          type: array
          maxItems: 200
          items: {$ref: "#/components/schemas/Id"}
        up_to_seq:
          description: The `head_seq` of the page that was shown. What has arrived since stays unread.
          type: integer
          format: int64
          minimum: 0
          maximum: 9007199254740991
          x-go-type-skip-optional-pointer: false

    ReadStatePut:
      type: object
      additionalProperties: false
      required: [last_read_seq]
      properties:
        last_read_seq: {type: integer, format: int64, minimum: 0, maximum: 9007199254740991}
        mark_unread: {type: boolean}
        unread_marks:
          description: >-
            That of the read state which you knew. If the thread has been marked
            as unread since, the request changes nothing.
          type: integer
          format: int64
          minimum: 0
          maximum: 9007199254740991
          x-go-type-skip-optional-pointer: false
    FileUploadState:
      type: string
      enum: [pending, complete, failed]
    ScanStatus:
      type: string
      enum: [pending, clean, skipped, infected, error]
    FilePurpose:
      type: string
      enum: [attachment, avatar, logo]
    FailureReason:
      type: string
      enum: [size_mismatch, checksum_mismatch, file_type_denied, aborted, expired, malware_detected, encrypted, scan_limits_exceeded, scan_failed, suspicious]
    ThumbnailSize:
      type: string
      enum: [small, large]
    Thumbnail:
      type: object
      required: [size, url, width, height]
      properties:
        size: {$ref: "#/components/schemas/ThumbnailSize"}
        url: {type: string}
        width: {type: integer}
        height: {type: integer}
    File:
      description: >-
        Its bytes are served when `upload_state` is `complete` and `scan_status`
        is `clean` or `skipped`.
      type: object
      required: [id, original_name, size_bytes, mime_type, uploaded_by, purpose, upload_state,
        scan_status, thumbnails, created_at]
      properties:
        id: {$ref: "#/components/schemas/Id"}
        original_name: {type: string}
        size_bytes: {type: integer, format: int64}
        mime_type:
          description: Detected from the bytes by the check. The name only chooses among kinds of text.
          type: string
        sha256:
          description: Of the stored bytes, once `upload_state` is `complete`.
          type: string
        uploaded_by: {$ref: "#/components/schemas/Id"}
        purpose: {$ref: "#/components/schemas/FilePurpose"}
        scope_channel_id:
          description: Only until the file is attached.
          $ref: "#/components/schemas/Id"
        upload_state: {$ref: "#/components/schemas/FileUploadState"}
        scan_status: {$ref: "#/components/schemas/ScanStatus"}
        failure_reason: {$ref: "#/components/schemas/FailureReason"}
        thumbnails: {type: array, items: {$ref: "#/components/schemas/Thumbnail"}}
        created_at: {$ref: "#/components/schemas/Time"}
        wait_reason:
          description: >-
            Why a pending file cannot be checked right now, as a sentence.
          type: string
        width:
          description: Of an image, upright.
          type: integer
        height: {type: integer}
        lost:
          description: The store has lost its bytes or a thumbnail, as far as the last download or survey found.
          type: boolean
        metadata_removed:
          description: >-
            Location and camera metadata were removed; `sha256` and `size_bytes`
            describe the stored bytes.
          type: boolean
        location_may_remain:
          description: >-
            A photo or recording from which the server could not remove a
            location, if it has one. It is set by the time that the file is
            final or has a `wait_reason`.
          type: boolean
        release_requested_at:
          description: The uploader has asked the owners to release it.
          $ref: "#/components/schemas/Time"
        release_declined_at:
          description: An owner has declined to release it.
          $ref: "#/components/schemas/Time"
        text_status:
          description: Once the file is served. getFileText has the text.
          $ref: "#/components/schemas/TextStatus"
        text_failure: {$ref: "#/components/schemas/TextFailure"}
        text_truncated:
          description: The extraction met one of the limits under `file.text`, so the text is only the start.
          type: boolean
        duration_ms:
          description: Of a voice message, as its sender says.
          type: integer
          format: int64
        transcript:
          description: >-
            Of a voice message, if the server has them transcribed. Whoever
            reads the message gets it.
          $ref: "#/components/schemas/Transcript"
        message_id:
          description: The message that it is attached to. Only in listFiles.
          $ref: "#/components/schemas/Id"
        channel_id:
          description: The channel that it is in. Only in listFiles.
          $ref: "#/components/schemas/Id"
    FileTicketCreate:
      type: object
      additionalProperties: false
      properties:
        thumbnail:
          description: Without it, the ticket is for the file itself.
          $ref: "#/components/schemas/ThumbnailSize"
    FileTicket:
      type: object
      required: [url, expires_at]
      properties:
        url:
          description: Absolute, and a secret until it expires.
          type: string
        expires_at: {$ref: "#/components/schemas/Time"}
    TextStatus:
      description: Files of an `unsupported` type have no text, such as images and archives.
      type: string
      enum: [pending, done, failed, unsupported]
    TextFailure:
      description: Why the text of a file could not be extracted. The file can still be downloaded.
      type: string
      enum: [too_large, too_complex, timeout, out_of_memory, damaged, encrypted, unknown_encoding, no_text, tool_missing,
        server_error]
    FileText:
      type: object
      required: [file_id, status, text, truncated]
      properties:
        file_id: {$ref: "#/components/schemas/Id"}
        status: {$ref: "#/components/schemas/TextStatus"}
        text:
          description: Empty unless `status` is `done`. It is as untrusted as the file.
          type: string
        truncated:
          description: The extraction met a limit before the end of the file.
          type: boolean
        failure: {$ref: "#/components/schemas/TextFailure"}
        detail:
          description: A sentence that says why there is no text, or that it is cut off.
          type: string
    TranscriptStatus:
      type: string
      enum: [pending, done, failed]
    Transcript:
      type: object
      required: [status]
      properties:
        status: {$ref: "#/components/schemas/TranscriptStatus"}
        text:
          description: What was said. If it is absent although `status` is `done`, nothing was.
          type: string
        language:
          description: As the transcription service names it.
          type: string
    Limits:
      description: What a client can check before it sends anything, and what it may keep.
      type: object
      required: [max_upload_bytes, max_attachments, max_content_bytes, max_patch_view_bytes, offline]
      properties:
        max_upload_bytes:
          description: The largest file.
          type: integer
          format: int64
        max_attachments:
          description: The most files on one message or draft.
          type: integer
        max_content_bytes:
          description: The largest text of a message or draft, in UTF-8.
          type: integer
          format: int64
        max_patch_view_bytes:
          description: The largest patch that a client shows. It offers a larger one as a download.
          type: integer
          format: int64
        offline: {$ref: "#/components/schemas/OfflineLimits"}
    OfflineLimits:
      description: What a client may keep on its device, to open without a connection. The server cannot enforce it.
      type: object
      required: [conversations, conversation_chars, max_age_ms]
      properties:
        conversations:
          description: The most conversations. With 0 it keeps nothing, not even the snapshot.
          type: integer
        conversation_chars:
          description: The most characters of message text in each.
          type: integer
        max_age_ms:
          description: For how long after its last contact with the server.
          type: integer
          format: int64
        login_expires_at:
          description: When the login or token of this request runs out. Nothing is kept beyond that.
          $ref: "#/components/schemas/Time"
    VoiceSettings:
      type: object
      required: [max_duration_ms, transcription]
      properties:
        max_duration_ms: {type: integer, format: int64}
        transcription:
          description: Voice messages get a transcript.
          type: boolean
    FileOrder:
      type: string
      enum: [newest, size]
    FileList:
      type: object
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/File"}}
        next_cursor: {$ref: "#/components/schemas/Id"}
    ReleaseRequest:
      description: What the owners see of a file whose uploader has asked for its release.
      type: object
      required: [file_id, original_name, size_bytes, mime_type, failure_reason, uploaded_by, requested_at]
      properties:
        file_id: {$ref: "#/components/schemas/Id"}
        original_name: {type: string}
        size_bytes: {type: integer, format: int64}
        mime_type: {type: string}
        failure_reason: {$ref: "#/components/schemas/FailureReason"}
        uploaded_by: {$ref: "#/components/schemas/Id"}
        requested_at: {$ref: "#/components/schemas/Time"}
    ReleaseRequestList:
      type: object
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/ReleaseRequest"}}
        next_cursor: {$ref: "#/components/schemas/Id"}
    Scanner:
      type: object
      required: [mode, ready]
      properties:
        mode: {type: string}
        ready:
          description: Files are being checked.
          type: boolean
        detail:
          description: What is wrong and what to do about it.
          type: string
        signatures_at:
          description: When the signatures in use were built.
          $ref: "#/components/schemas/Time"
    Storage:
      type: object
      required: [driver, store_state, file_count, used_bytes, low_space, pending_count, lost_count, undeleted_count,
        release_request_count, scanner]
      properties:
        driver: {type: string}
        store_state: {$ref: "#/components/schemas/StoreState"}
        lost_count:
          description: Files that the store is known to have lost.
          type: integer
          format: int64
        undeleted_count:
          description: Files of which the store refuses to delete bytes, such as old versions in a bucket.
          type: integer
          format: int64
        file_count: {type: integer, format: int64}
        used_bytes: {type: integer, format: int64}
        free_bytes:
          description: Absent on S3.
          type: integer
          format: int64
          x-go-type-skip-optional-pointer: false
        low_space:
          description: Uploads will soon be refused, or are already.
          type: boolean
        pending_count:
          description: Files that wait for their check.
          type: integer
          format: int64
        release_request_count:
          description: Requests for a release that wait for an owner.
          type: integer
          format: int64
        scanner: {$ref: "#/components/schemas/Scanner"}
    StoreState:
      description: >-
        Only an `owned` store is deleted from. A `foreign` one belongs to
        another instance. An `absent` one lacks this instance's mark, like a
        disk that is not mounted, and takes no uploads.
      type: string
      enum: [owned, foreign, absent, unreachable]
    UploadCreate:
      type: object
      additionalProperties: false
      required: [name, size_bytes, sha256]
      properties:
        name:
          description: >-
            Cleaned of folders and invisible characters, and shortened to
            `file.name_max_bytes`.
          type: string
          x-cleaned: true
        size_bytes:
          description: An empty file is refused.
          type: integer
          format: int64
          minimum: 0
        sha256:
          description: Of the whole file, in lower-case hex. The check compares it.
          type: string
          pattern: "^[0-9a-f]{64}$"
        declared_mime_type:
          description: Only a hint.
          type: string
          maxLength: 255
    UploadHeader:
      type: object
      required: [name, value]
      properties:
        name: {type: string}
        value: {type: string}
    UploadPart:
      type: object
      required: [part_number, url, headers]
      properties:
        part_number: {type: integer}
        url: {type: string}
        headers: {type: array, items: {$ref: "#/components/schemas/UploadHeader"}}
    UploadMode:
      type: string
      enum: [direct]
    UploadSession:
      type: object
      required: [id, file_id, mode, part_size_bytes, parts, expires_at]
      properties:
        id:
          description: The same as `file_id`.
          $ref: "#/components/schemas/Id"
        file_id: {$ref: "#/components/schemas/Id"}
        mode: {$ref: "#/components/schemas/UploadMode"}
        part_size_bytes:
          description: The length of every part but the last.
          type: integer
          format: int64
        parts: {type: array, items: {$ref: "#/components/schemas/UploadPart"}}
        expires_at: {$ref: "#/components/schemas/Time"}
    UploadPartResult:
      type: object
      additionalProperties: false
      required: [part_number, etag]
      properties:
        part_number: {type: integer}
        etag: {type: string}
    UploadProgress:
      type: string
      enum: [pending, uploading, complete]
    UploadState:
      type: object
      required: [file_id, upload_state, part_size_bytes, completed_parts, expires_at]
      properties:
        file_id: {$ref: "#/components/schemas/Id"}
        upload_state: {$ref: "#/components/schemas/UploadProgress"}
        part_size_bytes: {type: integer, format: int64}
        completed_parts: {type: array, items: {$ref: "#/components/schemas/UploadPartResult"}}
        expires_at: {$ref: "#/components/schemas/Time"}
    UploadComplete:
      type: object
      additionalProperties: false
      required: [parts]
      properties:
        parts:
          description: Compared with the confirmed parts. It may name fewer than there are.
          type: array
          items: {$ref: "#/components/schemas/UploadPartResult"}
    EventActor:
      type: object
      required: [id, kind]
      properties:
        id: {$ref: "#/components/schemas/Id"}
        kind: {$ref: "#/components/schemas/PrincipalKind"}
    EventScope:
      type: object
      properties:
        space_id: {$ref: "#/components/schemas/Id"}
        channel_id: {$ref: "#/components/schemas/Id"}
        thread_id: {$ref: "#/components/schemas/Id"}
    EventResource:
      type: object
      required: [kind, id]
      properties:
        kind: {type: string}
        id: {$ref: "#/components/schemas/Id"}
        version: {type: integer, format: int64}
    EventType:
      description: >-
        The types that this version sends. Later versions add more, so a client
        must ignore an event whose type it does not know.
      type: string
      enum: [space.created, space.updated, channel.created, channel.updated, channel.tag_created,
        channel.tag_updated, channel.tag_deleted, thread.created, thread.updated, thread.closed,
        thread.reopened, thread.moved, thread.moved_out, message.created, message.updated,
        message.deleted, reaction.added, reaction.removed, pin.added, pin.removed, file.updated,
        user.updated, user.erased, agent.updated, access.changed, sign_in_notice.created,
        sign_in_notice.dismissed, read_state.updated, draft.updated, draft.deleted, typing.started,
        run.state_changed, run.updated, run.progress, agent.invocation, agent.followup,
        run.cancel_requested, run.answered, release_requests.changed, channel_preferences.updated, instance.updated,
        notification_settings.updated, push_subscriptions.changed, messages.expired, messages.imported]
    Event:
      description: >-
        One change. The `oneOf` is the catalogue that ties each `type` to its
        `payload`, also for an event that is `truncated` or `redacted`. Ignore an
        event whose type you do not know, and still move the cursor past it.
      type: object
      required: [id, seq, type, schema_version, occurred_at, scope, resource, payload]
      properties:
        id: {$ref: "#/components/schemas/Id"}
        seq:
          description: >-
            Gapless across the instance, in commit order. 0 for `run.updated`,
            `run.progress` and `typing.started`, which only the gateway sends.
          type: integer
          format: int64
        type: {$ref: "#/components/schemas/EventType"}
        schema_version: {type: integer}
        occurred_at: {$ref: "#/components/schemas/Time"}
        scope: {$ref: "#/components/schemas/EventScope"}
        resource: {$ref: "#/components/schemas/EventResource"}
        payload:
          description: The resource as it was after the change, or only ids for an agent.
        actor: {$ref: "#/components/schemas/EventActor"}
        client_msg_id: {$ref: "#/components/schemas/Id"}
        correlation_id: {$ref: "#/components/schemas/Id"}
        truncated:
          description: The payload was cut to `sync.event_payload_max_bytes`.
          type: boolean
        invocation_token:
          description: Only on an `agent.invocation` from pollAgentEvents.
          type: string
        redacted:
          description: The payload was replaced because what it held was deleted.
          type: boolean
      oneOf:
        - required: [type, payload]
          properties:
            type: {enum: [space.created, space.updated]}
            payload: {$ref: "#/components/schemas/SpacePayload"}
        - required: [type, payload]
          properties:
            type: {enum: [channel.created, channel.updated]}
            payload: {$ref: "#/components/schemas/ChannelPayload"}
        - required: [type, payload]
          properties:
            type: {enum: [channel.tag_created, channel.tag_updated, channel.tag_deleted]}
            payload: {$ref: "#/components/schemas/TagPayload"}
        - required: [type, payload]
          properties:
            type: {enum: [thread.created, thread.updated, thread.closed, thread.reopened, thread.moved]}
            payload: {$ref: "#/components/schemas/ThreadPayload"}
        - required: [type, payload]
          properties:
            type: {enum: [thread.moved_out]}
            payload: {$ref: "#/components/schemas/MovedOutPayload"}
        - required: [type, payload]
          properties:
            type: {enum: [messages.expired]}
            payload: {$ref: "#/components/schemas/ExpiredPayload"}
        - required: [type, payload]
          properties:
            type: {enum: [messages.imported]}
            payload: {$ref: "#/components/schemas/ImportedPayload"}
        - required: [type, payload]
          properties:
            type: {enum: [message.created, message.updated, message.deleted]}
            payload: {$ref: "#/components/schemas/MessagePayload"}
        - required: [type, payload]
          properties:
            type: {enum: [reaction.added, reaction.removed]}
            payload: {$ref: "#/components/schemas/ReactionPayload"}
        - required: [type, payload]
          properties:
            type: {enum: [pin.added, pin.removed]}
            payload: {$ref: "#/components/schemas/PinPayload"}
        - required: [type, payload]
          properties:
            type: {enum: [file.updated]}
            payload: {$ref: "#/components/schemas/FilePayload"}
        - required: [type, payload]
          properties:
            type: {enum: [user.updated, user.erased]}
            payload: {$ref: "#/components/schemas/UserPayload"}
        - required: [type, payload]
          properties:
            type: {enum: [instance.updated]}
            payload: {$ref: "#/components/schemas/InstancePayload"}
        - required: [type, payload]
          properties:
            type: {enum: [agent.updated]}
            payload: {$ref: "#/components/schemas/AgentPayload"}
        - required: [type, payload]
          properties:
            type: {enum: [access.changed]}
            payload: {$ref: "#/components/schemas/AccessPayload"}
        - required: [type, payload]
          properties:
            type: {enum: [sign_in_notice.created, sign_in_notice.dismissed]}
            payload: {$ref: "#/components/schemas/SignInNoticePayload"}
        - required: [type, payload]
          properties:
            type: {enum: [release_requests.changed]}
            payload: {$ref: "#/components/schemas/ReleaseRequestPayload"}
        - required: [type, payload]
          properties:
            type: {enum: [channel_preferences.updated]}
            payload: {$ref: "#/components/schemas/ChannelPreferencesPayload"}
        - required: [type, payload]
          properties:
            type: {enum: [notification_settings.updated]}
            payload: {$ref: "#/components/schemas/NotificationSettingsPayload"}
        - required: [type, payload]
          properties:
            type: {enum: [push_subscriptions.changed]}
            payload: {$ref: "#/components/schemas/PushSubscriptionPayload"}
        - required: [type, payload]
          properties:
            type: {enum: [read_state.updated]}
            payload: {$ref: "#/components/schemas/ReadStatePayload"}
        - required: [type, payload]
          properties:
            type: {enum: [draft.updated, draft.deleted]}
            payload: {$ref: "#/components/schemas/DraftPayload"}
        - required: [type, payload]
          properties:
            type: {enum: [typing.started]}
            payload: {$ref: "#/components/schemas/TypingPayload"}
        - required: [type, payload]
          properties:
            type: {enum: [run.state_changed, run.updated]}
            payload: {$ref: "#/components/schemas/RunPayload"}
        - required: [type, payload]
          properties:
            type: {enum: [run.progress]}
            payload: {$ref: "#/components/schemas/RunProgressPayload"}
        - required: [type, payload]
          properties:
            type: {enum: [agent.invocation]}
            payload: {$ref: "#/components/schemas/AgentInvocationPayload"}
        - required: [type, payload]
          properties:
            type: {enum: [agent.followup]}
            payload: {$ref: "#/components/schemas/AgentFollowupPayload"}
        - required: [type, payload]
          properties:
            type: {enum: [run.cancel_requested, run.answered]}
            payload: {$ref: "#/components/schemas/AgentSignalPayload"}
    MessagePayload:
      description: Of `message.created`, `message.updated` and `message.deleted`.
      type: object
      required: [message]
      properties:
        message: {$ref: "#/components/schemas/Message"}
    ThreadPayload:
      description: >-
        Of `thread.created`, `thread.updated`, `thread.closed`,
        `thread.reopened` and `thread.moved`.
      type: object
      required: [thread]
      properties:
        thread: {$ref: "#/components/schemas/Thread"}
    ChannelPayload:
      description: Of `channel.created` and `channel.updated`.
      type: object
      required: [channel]
      properties:
        channel: {$ref: "#/components/schemas/Channel"}
    TagPayload:
      description: >-
        Of `channel.tag_created`, `channel.tag_updated` and
        `channel.tag_deleted`.
      type: object
      required: [tag]
      properties:
        tag: {$ref: "#/components/schemas/Tag"}
    SpacePayload:
      description: Of `space.created` and `space.updated`.
      type: object
      required: [space]
      properties:
        space: {$ref: "#/components/schemas/Space"}
    FilePayload:
      description: Of `file.updated`.
      type: object
      required: [file]
      properties:
        file: {$ref: "#/components/schemas/File"}
    RunPayload:
      description: >-
        Of `run.state_changed`, which leaves out what the run has said and been
        told, and of `run.updated`, which has the status line, text and steps.
      type: object
      required: [run]
      properties:
        run: {$ref: "#/components/schemas/Run"}
    RunProgressPayload:
      description: >-
        Of `run.progress`: what a run has added since `previous_seq`. If that is
        not the `progress_seq` that you hold, send `focus` again.
      type: object
      required: [run_id, previous_seq, progress_seq]
      properties:
        run_id: {$ref: "#/components/schemas/Id"}
        previous_seq: {type: integer, format: int64}
        progress_seq: {type: integer, format: int64}
        text_delta:
          description: Append it to the text.
          type: string
        status_line:
          description: Present if it has changed, and empty if it was cleared.
          type: string
          x-go-type-skip-optional-pointer: false
        dropped_steps:
          description: Remove so many steps from the front, or all if you hold fewer.
          type: integer
          format: int64
        steps:
          description: Then each of these replaces the step with its `id`, or is appended.
          type: array
          items: {$ref: "#/components/schemas/RunStep"}
    UserPayload:
      description: Of `user.updated` and `user.erased`.
      type: object
      required: [user]
      properties:
        user: {$ref: "#/components/schemas/Principal"}
    InstancePayload:
      description: Of `instance.updated`.
      type: object
      required: [instance]
      properties:
        instance: {$ref: "#/components/schemas/Instance"}
    AgentPayload:
      description: Of `agent.updated`.
      type: object
      required: [agent]
      properties:
        agent: {$ref: "#/components/schemas/Agent"}
    AccessPayload:
      description: Of `access.changed`. The receiver loads again what it can see.
      type: object
      required: [principal_id]
      properties:
        principal_id: {$ref: "#/components/schemas/Id"}
        channel_id:
          description: If set, only the rights on this channel differ.
          $ref: "#/components/schemas/Id"
        space_id:
          description: If set, only the rights on this space and its channels differ.
          $ref: "#/components/schemas/Id"
    ReleaseRequestPayload:
      description: >-
        Of `release_requests.changed`, which only owners get, when the request
        for this file has come or gone. The id of the resource is the uploader's.
      type: object
      required: [file_id]
      properties:
        file_id: {$ref: "#/components/schemas/Id"}
    SignInNoticePayload:
      description: Of `sign_in_notice.created` and `sign_in_notice.dismissed`, which only the person gets.
      type: object
      required: [notice_id]
      properties:
        notice_id: {$ref: "#/components/schemas/Id"}
    AgentInvocationPayload:
      description: Of `agent.invocation`.
      type: object
      required: [run_id, thread_id, channel_id, message_id, triggered_by, settings_version]
      properties:
        run_id: {$ref: "#/components/schemas/Id"}
        thread_id: {$ref: "#/components/schemas/Id"}
        channel_id: {$ref: "#/components/schemas/Id"}
        message_id: {$ref: "#/components/schemas/Id"}
        triggered_by: {$ref: "#/components/schemas/Id"}
        settings_version:
          description: The `version` of the channel.
          type: integer
          format: int64
    AgentFollowupPayload:
      description: Of `agent.followup`.
      type: object
      required: [run_id, thread_id, channel_id, message_id, author_id]
      properties:
        run_id: {$ref: "#/components/schemas/Id"}
        thread_id: {$ref: "#/components/schemas/Id"}
        channel_id: {$ref: "#/components/schemas/Id"}
        message_id: {$ref: "#/components/schemas/Id"}
        author_id: {$ref: "#/components/schemas/Id"}
    AgentSignalPayload:
      description: >-
        Of `run.cancel_requested` and `run.answered`. The run has the details.
      type: object
      required: [run_id, thread_id, channel_id]
      properties:
        run_id: {$ref: "#/components/schemas/Id"}
        thread_id: {$ref: "#/components/schemas/Id"}
        channel_id: {$ref: "#/components/schemas/Id"}
    ReactionPayload:
      description: >-
        Of `reaction.added` and `reaction.removed`, with all reactions of the
        message.
      type: object
      required: [message_id, principal_id, emoji, reactions]
      properties:
        message_id: {$ref: "#/components/schemas/Id"}
        principal_id: {$ref: "#/components/schemas/Id"}
        emoji: {type: string}
        reactions: {type: array, items: {$ref: "#/components/schemas/Reaction"}}
    PinPayload:
      description: >-
        Of `pin.added` and `pin.removed`.
      type: object
      required: [message_id, pinned]
      properties:
        message_id: {$ref: "#/components/schemas/Id"}
        pinned: {type: boolean}
    ExpiredPayload:
      description: >-
        Of `messages.expired`. Retention has removed the oldest messages of
        these threads, which have no events of their own.
      type: object
      required: [channel_id, threads, removed_thread_ids]
      properties:
        channel_id: {$ref: "#/components/schemas/Id"}
        threads:
          description: The threads that stay, and where each now begins.
          type: array
          items: {$ref: "#/components/schemas/ThreadStart"}
        removed_thread_ids:
          description: The threads that have left with their last message.
          type: array
          items: {$ref: "#/components/schemas/Id"}
    ThreadStart:
      type: object
      required: [thread_id, first_seq]
      properties:
        thread_id: {$ref: "#/components/schemas/Id"}
        first_seq: {type: integer, format: int64}
    ImportedPayload:
      description: >-
        Of `messages.imported`. The channel has got messages and threads, or files on its messages,
        that have no events of their own.
      type: object
      required: [channel_id]
      properties:
        channel_id: {$ref: "#/components/schemas/Id"}
    MovedOutPayload:
      description: >-
        Of `thread.moved_out`, for the readers of the channel that the thread
        left.
      type: object
      required: [thread_id, channel_id]
      properties:
        thread_id: {$ref: "#/components/schemas/Id"}
        channel_id: {$ref: "#/components/schemas/Id"}
    DraftPayload:
      description: >-
        Of `draft.updated` and `draft.deleted`. Older events of a draft are
        redacted.
      type: object
      required: [draft]
      properties:
        draft: {$ref: "#/components/schemas/Draft"}
    ReadStatePayload:
      description: >-
        Of `read_state.updated`.
      type: object
      required: [read_state]
      properties:
        read_state: {$ref: "#/components/schemas/ReadState"}
    TypingPayload:
      description: >-
        Of `typing.started`.
      type: object
      required: [thread_id, user]
      properties:
        thread_id: {$ref: "#/components/schemas/Id"}
        user: {$ref: "#/components/schemas/PrincipalRef"}
    EventPage:
      type: object
      required: [events, next_cursor, head_seq, sync_epoch]
      properties:
        events: {type: array, items: {$ref: "#/components/schemas/Event"}}
        next_cursor: {type: integer, format: int64}
        head_seq: {type: integer, format: int64}
        sync_epoch: {$ref: "#/components/schemas/Id"}
    Snapshot:
      type: object
      required: [head_seq, sync_epoch, me, people, spaces, channels, read_states, drafts, voice, limits]
      properties:
        head_seq: {type: integer, format: int64}
        sync_epoch: {$ref: "#/components/schemas/Id"}
        me: {$ref: "#/components/schemas/Principal"}
        people:
          description: The other people in the caller's direct conversations.
          type: array
          items: {$ref: "#/components/schemas/Principal"}
        spaces: {type: array, items: {$ref: "#/components/schemas/Space"}}
        channels:
          description: All readable channels, direct conversations included.
          type: array
          items: {$ref: "#/components/schemas/Channel"}
        read_states:
          description: >-
            Of every main thread, the newest posts of each forum, and the
            threads that the person last read, was last mentioned in, or has the
            newest unread items of the inbox in.
          type: array
          items: {$ref: "#/components/schemas/ReadState"}
        channel_preferences:
          description: Of the readable channels for which the caller has any. Absent means none.
          type: array
          items: {$ref: "#/components/schemas/ChannelPreferences"}
        notification_settings:
          description: Only for a person.
          $ref: "#/components/schemas/NotificationSettings"
        drafts: {type: array, items: {$ref: "#/components/schemas/Draft"}}
        voice: {$ref: "#/components/schemas/VoiceSettings"}
        limits: {$ref: "#/components/schemas/Limits"}
    Ack:
      type: object
      additionalProperties: false
      required: [seq]
      properties:
        seq: {type: integer, format: int64, minimum: 0}
    RunState:
      type: string
      enum: [queued, running, waiting_input, completed, failed, cancelled]
    RunStepState:
      description: A step that was `running` when its run ended is `unfinished`.
      type: string
      enum: [pending, running, done, failed, unfinished]
    DetailFormat:
      description: >-
        How a `detail` reads. Absent means `text`. With `diff` it is a unified
        diff, which plain text may precede. A hunk that begins with `@@ @@` has
        no line numbers.
      type: string
      enum: [text, diff]
    RunStep:
      description: >-
        Reporting an `id` again replaces that step in its place.
      type: object
      additionalProperties: false
      required: [id, title]
      properties:
        id: {type: string, maxLength: 200}
        title: {type: string, maxLength: 1000}
        state: {$ref: "#/components/schemas/RunStepState"}
        detail: {type: string, maxLength: 10000}
        detail_format: {$ref: "#/components/schemas/DetailFormat"}
    RunInputKind:
      type: string
      enum: [question, approval]
    RunInputState:
      description: >-
        `withdrawn` means that the run ended or the card was deleted first.
      type: string
      enum: [open, answered, expired, withdrawn]
    RunOption:
      type: object
      additionalProperties: false
      required: [id, label]
      properties:
        id: {type: string, maxLength: 200}
        label: {type: string, maxLength: 300}
        approves:
          description: >-
            In an approval, choosing it allows the action. All others deny.
          type: boolean
    RunInputRequest:
      type: object
      additionalProperties: false
      required: [kind, prompt]
      properties:
        id:
          description: >-
            The agent's own name for this request, which makes it safe to
            repeat.
          type: string
          maxLength: 200
        kind: {$ref: "#/components/schemas/RunInputKind"}
        prompt:
          description: CommonMark. Becomes the text of the card.
          type: string
        detail:
          description: >-
            Shown whole and as plain text, such as a command or a diff. Together
            with `prompt` at most `message.max_content_bytes`.
          type: string
        detail_format: {$ref: "#/components/schemas/DetailFormat"}
        options:
          description: >-
            An approval without options gets `approve` and `deny`; one with
            options needs one that denies.
          type: array
          items: {$ref: "#/components/schemas/RunOption"}
          maxItems: 20
    RunAnswer:
      type: object
      required: [approved, answered_at]
      properties:
        approved:
          description: True only if a person allowed an approval.
          type: boolean
        option_id: {type: string}
        text: {type: string}
        message_id:
          description: >-
            The follow-up that answered a question. In a Run, `text` is its
            text, unless it was edited and its author may no longer trigger.
          $ref: "#/components/schemas/Id"
        attachments:
          description: >-
            Only in a Run: the files of that follow-up in their current state.
            The answer may be nothing but a file or a voice message.
          type: array
          items: {$ref: "#/components/schemas/Attachment"}
        answered_by:
          description: Absent if nobody answered.
          $ref: "#/components/schemas/Id"
        answered_by_name:
          description: Their display name. Only for the agent of an active run, which cannot look people up.
          type: string
        answered_at: {$ref: "#/components/schemas/Time"}
    RunInput:
      type: object
      required: [id, run_id, message_id, kind, state, options, expires_at]
      properties:
        id: {type: string}
        run_id: {$ref: "#/components/schemas/Id"}
        message_id:
          description: The card.
          $ref: "#/components/schemas/Id"
        kind: {$ref: "#/components/schemas/RunInputKind"}
        state: {$ref: "#/components/schemas/RunInputState"}
        detail: {type: string}
        detail_format: {$ref: "#/components/schemas/DetailFormat"}
        options: {type: array, items: {$ref: "#/components/schemas/RunOption"}}
        expires_at: {$ref: "#/components/schemas/Time"}
        answer:
          description: Present unless the state is `open`.
          $ref: "#/components/schemas/RunAnswer"
          x-go-type-skip-optional-pointer: false
    RunAnswerCreate:
      type: object
      additionalProperties: false
      properties:
        message_id:
          description: >-
            The card that is answered. Name it, so that a late click cannot
            answer the next one.
          $ref: "#/components/schemas/Id"
        option_id: {type: string, maxLength: 200}
        text:
          description: The answer to a question, or a remark on an approval.
          type: string
          maxLength: 10000
    RunSetup:
      description: How the agent says that it works on a run.
      type: object
      additionalProperties: false
      properties:
        mode: {type: string, maxLength: 200}
        model: {type: string, maxLength: 200}
        acts_alone:
          description: It may run commands and change files without asking.
          type: boolean

    RunQueueReason:
      description: >-
        `busy`: the agent works on as many runs as it can. `waiting_for_people`:
        runs that wait for an answer take up its room.
      type: string
      enum: [busy, waiting_for_people]

    RunQueueNote:
      type: object
      additionalProperties: false
      required: [reason]
      properties:
        reason: {$ref: "#/components/schemas/RunQueueReason"}

    AgentCommand:
      description: A request that begins with `/` and this name is meant for the agent's program.
      type: object
      additionalProperties: false
      required: [name]
      properties:
        name: {type: string, maxLength: 100, pattern: "^[^\\s/]\\S*$"}
        description: {type: string, maxLength: 300}
        hint:
          description: What may follow the name.
          type: string
          maxLength: 100

    AgentCommands:
      type: object
      additionalProperties: false
      required: [commands]
      properties:
        commands:
          description: At most `run.max_commands`, each name once.
          type: array
          items: {$ref: "#/components/schemas/AgentCommand"}

    ChannelCommands:
      type: object
      required: [agent, commands]
      properties:
        agent: {$ref: "#/components/schemas/PrincipalRef"}
        commands: {type: array, items: {$ref: "#/components/schemas/AgentCommand"}}

    ChannelCommandList:
      type: object
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/ChannelCommands"}}

    RunProgress:
      type: object
      additionalProperties: false
      properties:
        setup:
          description: Replaces the last one.
          $ref: "#/components/schemas/RunSetup"
          x-go-type-skip-optional-pointer: false
        status_line:
          type: string
          maxLength: 1000
          x-go-type-skip-optional-pointer: false
        text_delta:
          description: >-
            The next piece of the reply. Text beyond `message.max_content_bytes`
            is dropped.
          type: string
        text_offset:
          description: >-
            Where `text_delta` starts, in UTF-8 bytes. What the run already has
            is not added again. Absent means the end.
          type: integer
          format: int64
          minimum: 0
          maximum: 9007199254740991
          x-go-type-skip-optional-pointer: false
        steps:
          description: The run keeps the last `run.max_steps`.
          type: array
          items: {$ref: "#/components/schemas/RunStep"}
          maxItems: 1000
        absorbed_message_ids:
          description: >-
            Follow-ups that the agent has dealt with. They start no follow-on
            run.
          type: array
          items: {$ref: "#/components/schemas/Id"}
          maxItems: 1000
    RunUsage:
      description: What the agent says that the run cost.
      type: object
      additionalProperties: false
      properties:
        model: {type: string, maxLength: 200}
        input_tokens: {type: integer, format: int64, minimum: 0}
        output_tokens: {type: integer, format: int64, minimum: 0}
        cost_usd: {type: number, format: double, minimum: 0}
    Run:
      type: object
      required: [id, thread_id, channel_id, agent_id, triggered_by, triggering_message_id, cause,
        state, steps, version, queued_at]
      properties:
        id: {$ref: "#/components/schemas/Id"}
        thread_id: {$ref: "#/components/schemas/Id"}
        channel_id: {$ref: "#/components/schemas/Id"}
        agent_id: {$ref: "#/components/schemas/Id"}
        triggered_by: {$ref: "#/components/schemas/Id"}
        triggering_message_id: {$ref: "#/components/schemas/Id"}
        cause: {$ref: "#/components/schemas/RunCause"}
        parent_run_id:
          description: The run that started this one, if a run did.
          $ref: "#/components/schemas/Id"
        root_run_id:
          description: Set with `parent_run_id`. The first run of their chain.
          $ref: "#/components/schemas/Id"
        state: {$ref: "#/components/schemas/RunState"}
        state_reason:
          description: A code for why the run failed or was cancelled.
          type: string
        detail:
          description: >-
            What the agent said about the end. It is not in the log, and is erased
            when the trigger, the anchor or the reply is deleted.
          type: string
        invocation_held_until:
          description: >-
            Set while the invocation waits for a file's check, text or transcript.
            It can move to an earlier time, but never to a later one.
          $ref: "#/components/schemas/Time"
        awaited_files:
          description: The files for which the invocation or a follow-up is held.
          type: array
          items: {$ref: "#/components/schemas/UnreadyFile"}
        missing_files:
          description: >-
            The files that were not ready when the run started, or when it was
            given a follow-up. A run that has any can be retried even if it completed.
          type: array
          items: {$ref: "#/components/schemas/UnreadyFile"}
        steps: {type: array, items: {$ref: "#/components/schemas/RunStep"}}
        reply_message_id: {$ref: "#/components/schemas/Id"}
        queue_reason:
          description: Only while the run is queued, if its agent has said why.
          $ref: "#/components/schemas/RunQueueReason"
        setup: {$ref: "#/components/schemas/RunSetup"}
        usage: {$ref: "#/components/schemas/RunUsage"}
        version: {type: integer, format: int64}
        queued_at: {$ref: "#/components/schemas/Time"}
        started_at: {$ref: "#/components/schemas/Time"}
        finished_at: {$ref: "#/components/schemas/Time"}
        anchor_message_id:
          description: The message of kind `run` that shows it in the thread.
          $ref: "#/components/schemas/Id"
        retry_of: {$ref: "#/components/schemas/Id"}
        status_line: {type: string}
        text:
          description: The reply so far.
          type: string
        progress_seq:
          description: >-
            Rises with each change of `status_line`, `text` or `steps`. Absent
            means 0, and it is left out wherever the text and the steps are.
          type: integer
          format: int64
        cancel_requested_at:
          description: Someone asked the agent to stop.
          $ref: "#/components/schemas/Time"
        input:
          description: The last question or approval.
          $ref: "#/components/schemas/RunInput"
          x-go-type-skip-optional-pointer: false
        followups:
          description: >-
            For the agent: messages that came during the run and are not
            absorbed yet.
          type: array
          items: {$ref: "#/components/schemas/Message"}
    UnreadyFile:
      description: >-
        A file that an agent cannot fully read yet. Its name and its present
        state are on its message, and leave with it.
      type: object
      required: [file_id, message_id, lacks]
      properties:
        file_id: {$ref: "#/components/schemas/Id"}
        message_id: {$ref: "#/components/schemas/Id"}
        lacks: {$ref: "#/components/schemas/FileLack"}
    FileLack:
      description: >-
        The next thing that a file needs. `release` is that of a quarantined
        file by an owner, for which no run waits.
      type: string
      enum: [check, release, text, transcript]
    RunCause:
      description: What started a run. Every cause but `message` is automatic.
      type: string
      enum: [message, hook, schedule, handoff]
    RunList:
      type: object
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Run"}}
        next_cursor: {$ref: "#/components/schemas/Id"}
    TriggerOutcome:
      description: >-
        A message is for no agent (`none`), would `start` a run, be a `followup`
        of the active one or the `answer` to its question, or is `refused`.
      type: string
      enum: [none, start, followup, answer, refused]
    TriggerForecast:
      type: object
      required: [outcome]
      properties:
        outcome: {$ref: "#/components/schemas/TriggerOutcome"}
        agent_id:
          description: The one agent that the message is meant for.
          $ref: "#/components/schemas/Id"
        reason:
          description: >-
            With `refused`, the `trigger_state_reason` of such a message, or
            `direct_conversation`.
          type: string
    RunStart:
      type: object
      additionalProperties: false
      required: [invocation_token]
      properties:
        invocation_token: {type: string, maxLength: 255}
    RunEndState:
      type: string
      enum: [completed, failed, cancelled]
    RunFinish:
      type: object
      additionalProperties: false
      required: [state]
      properties:
        state: {$ref: "#/components/schemas/RunEndState"}
        reason:
          description: Words for people, which become the run's `detail`.
          type: string
          maxLength: 1000
        reply:
          $ref: "#/components/schemas/RunReply"
          x-go-type-skip-optional-pointer: false
        usage: {$ref: "#/components/schemas/RunUsage"}
        absorbed_message_ids:
          description: As in RunProgress.
          type: array
          items: {$ref: "#/components/schemas/Id"}
          maxItems: 1000
    RunContext:
      description: Its messages carry `trust`, and their attachments in their current state.
      type: object
      required: [run_id, trigger_message, thread_context, channel_context]
      properties:
        run_id: {$ref: "#/components/schemas/Id"}
        trigger_message: {$ref: "#/components/schemas/Message"}
        thread_context:
          description: >-
            The thread as it was when the run was queued, without the trigger,
            ascending. For a follow-on run, that includes the other follow-ups
            that it answers, even beyond `run.context_max_bytes`, and the reply of
            the run before.
          type: array
          items: {$ref: "#/components/schemas/Message"}
        channel_context:
          description: >-
            For a thread under a message, the main thread up to that message,
            ascending.
          type: array
          items: {$ref: "#/components/schemas/Message"}
        followup_message_ids:
          description: For a follow-on run, those of the messages above that it answers besides its trigger.
          type: array
          items: {$ref: "#/components/schemas/Id"}
        about_message_ids:
          description: >-
            Those of the messages above that came from outside for this run, such as the
            alerts of a hook. They are `unverified`, and never the request.
          type: array
          items: {$ref: "#/components/schemas/Id"}
        agents:
          description: The agents to which a reply can hand off now, by mentioning one.
          type: array
          items: {$ref: "#/components/schemas/PrincipalRef"}
        prompt: {type: string}
    AgentBudget:
      description: >-
        The most that an agent may use in any 24 hours. An update replaces it as a
        whole. Answers have it only for owners, and events never.
      type: object
      additionalProperties: false
      properties:
        runs_per_day:
          description: Absent means no limit.
          type: integer
          minimum: 0
          maximum: 1000000000
          x-go-type-skip-optional-pointer: false
        automatic_runs_per_day:
          description: Runs of every cause but `message`. Absent means `run.automatic_per_day`.
          type: integer
          minimum: 0
          maximum: 1000000000
          x-go-type-skip-optional-pointer: false
        cost_usd_per_day:
          description: >-
            Absent means no limit. Cost is what agents report when they finish, so
            runs that are under way can exceed it.
          type: number
          format: double
          minimum: 0
          maximum: 1000000000
          x-go-type-skip-optional-pointer: false
    BudgetStatus:
      description: What an agent has used in the last 24 hours.
      type: object
      required: [limits, used, exhausted]
      properties:
        limits:
          description: Its budget, with the default filled in.
          $ref: "#/components/schemas/AgentBudget"
        used: {$ref: "#/components/schemas/UsageTotals"}
        exhausted:
          description: An automatic run would be refused now.
          type: boolean
    Day:
      description: A day such as `2027-03-04`.
      type: string
      pattern: "^[0-9]{4}-[0-9]{2}-[0-9]{2}$"
      x-go-type: string
    UsageGroup:
      type: string
      enum: [agent, person, channel, day]
    UsageTotals:
      type: object
      required: [runs, automatic_runs, runs_with_cost, input_tokens, output_tokens, cost_usd]
      properties:
        runs: {type: integer, format: int64}
        automatic_runs: {type: integer, format: int64}
        runs_with_cost:
          description: Those whose agent has reported a cost.
          type: integer
          format: int64
        input_tokens: {type: integer, format: int64}
        output_tokens: {type: integer, format: int64}
        cost_usd: {type: number, format: double}
    UsageItem:
      type: object
      required: [key, runs, automatic_runs, runs_with_cost, input_tokens, output_tokens, cost_usd]
      properties:
        key:
          description: >-
            An id or a day. By channel, `direct` stands for all direct
            conversations. `other` stands for all that you can no longer see.
          type: string
        name:
          description: Of the agent, the person or the channel.
          type: string
        runs: {type: integer, format: int64}
        automatic_runs: {type: integer, format: int64}
        runs_with_cost:
          description: Those whose agent has reported a cost.
          type: integer
          format: int64
        input_tokens: {type: integer, format: int64}
        output_tokens: {type: integer, format: int64}
        cost_usd: {type: number, format: double}
    Usage:
      type: object
      required: [group_by, from, until, time_zone, total, items]
      properties:
        group_by: {$ref: "#/components/schemas/UsageGroup"}
        from: {$ref: "#/components/schemas/Day"}
        until: {$ref: "#/components/schemas/Day"}
        time_zone: {type: string}
        total: {$ref: "#/components/schemas/UsageTotals"}
        items:
          description: Those that have runs. Days ascend, and the others begin with the most costly.
          type: array
          items: {$ref: "#/components/schemas/UsageItem"}

    AutomationKind:
      type: string
      enum: [hook, schedule]
    AutomationRef:
      description: A hook or a schedule, with the name that it had then.
      type: object
      required: [kind, id, name]
      properties:
        kind: {$ref: "#/components/schemas/AutomationKind"}
        id: {$ref: "#/components/schemas/Id"}
        name: {type: string}
    PausedReason:
      type: string
      enum: [by_person, sponsor_lost_rights, repeated_failures]
    HookFormat:
      description: "`auto` is the default. `github` also takes the events of Gitea."
      type: string
      enum: [auto, github]
    HookEvents:
      description: >-
        With the format `github`, the events that start the agent, such as `issues`
        or `pull_request.opened`. All events are posted.
      type: array
      maxItems: 100
      items: {type: string, pattern: "^[a-z_]+([.][a-z_]+)?$", maxLength: 100}
    Hook:
      type: object
      required: [id, channel_id, name, sponsor_id, paused, version, created_at, principal_id, format,
        has_secret, events]
      properties:
        id: {$ref: "#/components/schemas/Id"}
        channel_id: {$ref: "#/components/schemas/Id"}
        name: {type: string}
        sponsor_id:
          description: The person on whose authority it works.
          $ref: "#/components/schemas/Id"
        paused: {type: boolean}
        paused_reason: {$ref: "#/components/schemas/PausedReason"}
        version:
          description: Counts changes to its settings, not what it does.
          type: integer
          format: int64
        created_at: {$ref: "#/components/schemas/Time"}
        principal_id:
          description: The author of its messages.
          $ref: "#/components/schemas/Id"
        format: {$ref: "#/components/schemas/HookFormat"}
        has_secret: {type: boolean}
        agent_id: {$ref: "#/components/schemas/Id"}
        instructions: {type: string}
        events: {$ref: "#/components/schemas/HookEvents"}
        url:
          description: "`/hooks/TOKEN`, below the address of the server. Only when it is made."
          type: string
        last_refusal:
          $ref: "#/components/schemas/HookRefusal"
          x-go-type-skip-optional-pointer: false
    HookRefusalReason:
      type: string
      enum: [bad_signature, too_large, empty, unreadable, paused, channel_archived, channel_read_only]
    HookRefusal:
      description: The last request with the right address that was refused.
      type: object
      required: [reason, at]
      properties:
        reason: {$ref: "#/components/schemas/HookRefusalReason"}
        at: {$ref: "#/components/schemas/Time"}
    HookList:
      type: object
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Hook"}}
        next_cursor: {$ref: "#/components/schemas/Id"}
    HookCreate:
      type: object
      additionalProperties: false
      required: [name]
      properties:
        name: {$ref: "#/components/schemas/Name"}
        format: {$ref: "#/components/schemas/HookFormat"}
        secret:
          description: Each request must then be signed with it, or carry it as a bearer token.
          type: string
          maxLength: 1000
        agent_id:
          description: The agent that deliveries start. It needs `write` in the channel.
          $ref: "#/components/schemas/Id"
        instructions:
          description: What the agent is asked. Without any, it is asked to look at what has arrived.
          type: string
          maxLength: 10000
        events: {$ref: "#/components/schemas/HookEvents"}
    HookUpdate:
      type: object
      additionalProperties: false
      properties:
        name:
          type: string
          maxLength: 100
          x-go-type-skip-optional-pointer: false
        format: {$ref: "#/components/schemas/HookFormat"}
        secret:
          description: Empty removes it.
          type: string
          maxLength: 1000
          x-go-type-skip-optional-pointer: false
        agent_id: {$ref: "#/components/schemas/Id"}
        clear_agent:
          description: The hook then only posts.
          type: boolean
        instructions:
          type: string
          maxLength: 10000
          x-go-type-skip-optional-pointer: false
        events:
          $ref: "#/components/schemas/HookEvents"
          x-go-type-skip-optional-pointer: false
        paused:
          type: boolean
          x-go-type-skip-optional-pointer: false
    HookOutcome:
      description: >-
        What a delivery has done besides its message. `posted` is nothing more.
        `waiting` becomes another outcome when the active run has ended.
      type: string
      enum: [posted, started, waiting, not_started]
    HookDelivery:
      type: object
      required: [id, received_at, size_bytes, outcome, message_id]
      properties:
        id: {$ref: "#/components/schemas/Id"}
        received_at: {$ref: "#/components/schemas/Time"}
        size_bytes: {type: integer, format: int64}
        event:
          description: Such as `issues.opened`, `alert.firing` or `alert.resolved`.
          type: string
        outcome: {$ref: "#/components/schemas/HookOutcome"}
        reason:
          description: >-
            With `not_started`, a `trigger_state_reason`, or `incident_resolved`,
            `cancelled_by_user`, `trigger_deleted`, `paused` or `channel_archived`.
          type: string
        message_id: {$ref: "#/components/schemas/Id"}
        run_id: {$ref: "#/components/schemas/Id"}
    HookDeliveryList:
      type: object
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/HookDelivery"}}
        next_cursor: {$ref: "#/components/schemas/Id"}
    Cron:
      description: Five fields, for the minute, hour, day of the month, month and day of the week, or a shorthand such as `@daily`.
      type: string
      maxLength: 200
    ScheduleTimeZone:
      description: The IANA name of the zone of `cron`. The default is your own, or UTC.
      type: string
      maxLength: 64
    Schedule:
      type: object
      required: [id, channel_id, name, sponsor_id, paused, version, created_at, agent_id, prompt,
        time_zone, next_times]
      properties:
        id: {$ref: "#/components/schemas/Id"}
        channel_id: {$ref: "#/components/schemas/Id"}
        name: {type: string}
        sponsor_id:
          description: The person on whose authority it works.
          $ref: "#/components/schemas/Id"
        paused: {type: boolean}
        paused_reason: {$ref: "#/components/schemas/PausedReason"}
        version:
          description: Counts changes to its settings, not what it does.
          type: integer
          format: int64
        created_at: {$ref: "#/components/schemas/Time"}
        agent_id: {$ref: "#/components/schemas/Id"}
        prompt: {type: string}
        cron: {$ref: "#/components/schemas/Cron"}
        at: {$ref: "#/components/schemas/Time"}
        time_zone: {type: string}
        next_run_at:
          description: Absent while it is paused, and once `at` has fired.
          $ref: "#/components/schemas/Time"
        next_times:
          description: "`next_run_at` and up to two times after it."
          type: array
          items: {$ref: "#/components/schemas/Time"}
        last_outcome:
          $ref: "#/components/schemas/ScheduleOutcome"
          x-go-type-skip-optional-pointer: false
    ScheduleResult:
      description: "`started` becomes the end state of its run, or of the last one in its chain."
      type: string
      enum: [started, completed, failed, cancelled, skipped, refused]
    ScheduleOutcome:
      type: object
      required: [at, result]
      properties:
        at:
          description: The time that was due, or at which someone has fired it.
          $ref: "#/components/schemas/Time"
        result: {$ref: "#/components/schemas/ScheduleResult"}
        reason:
          description: >-
            A skip has `run_active`, `too_late`, `budget_exhausted` or
            `channel_archived`, a refusal a `trigger_state_reason`, an ended run its
            `state_reason`, and a time that the server has failed at `internal_error`.
          type: string
        run_id: {$ref: "#/components/schemas/Id"}
        message_id:
          description: The trigger of that run.
          $ref: "#/components/schemas/Id"
    ScheduleList:
      type: object
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Schedule"}}
        next_cursor: {$ref: "#/components/schemas/Id"}
    ScheduleCreate:
      description: It has either `cron` or `at`.
      type: object
      additionalProperties: false
      required: [name, agent_id, prompt]
      properties:
        name: {$ref: "#/components/schemas/Name"}
        agent_id: {$ref: "#/components/schemas/Id"}
        prompt: {type: string, maxLength: 10000}
        cron: {$ref: "#/components/schemas/Cron"}
        at: {$ref: "#/components/schemas/Time"}
        time_zone: {$ref: "#/components/schemas/ScheduleTimeZone"}
    ScheduleUpdate:
      description: "`cron` replaces `at`, and `at` replaces `cron`."
      type: object
      additionalProperties: false
      properties:
        name:
          type: string
          maxLength: 100
          x-go-type-skip-optional-pointer: false
        agent_id: {$ref: "#/components/schemas/Id"}
        prompt:
          type: string
          maxLength: 10000
          x-go-type-skip-optional-pointer: false
        cron:
          $ref: "#/components/schemas/Cron"
          x-go-type-skip-optional-pointer: false
        at: {$ref: "#/components/schemas/Time"}
        time_zone:
          $ref: "#/components/schemas/ScheduleTimeZone"
          x-go-type-skip-optional-pointer: false
        paused:
          type: boolean
          x-go-type-skip-optional-pointer: false
    SchedulePreview:
      type: object
      additionalProperties: false
      required: [cron]
      properties:
        cron: {$ref: "#/components/schemas/Cron"}
        time_zone: {$ref: "#/components/schemas/ScheduleTimeZone"}
    ScheduleTimes:
      type: object
      required: [next_times]
      properties:
        next_times:
          description: The next three.
          type: array
          items: {$ref: "#/components/schemas/Time"}

    GatewayOp:
      type: string
      enum: [ready, dispatch, cursor, catchup.complete, resync_required, error, focus, typing.start, activity]
    GatewayFrame:
      description: >-
        The client sends `focus`, `typing.start` and `activity`, and the server all others.
      type: object
      required: [op, d]
      properties:
        op: {$ref: "#/components/schemas/GatewayOp"}
        d: {description: The data that goes with `op`.}
      oneOf:
        - required: [op, d]
          properties:
            op: {enum: [dispatch]}
            d: {$ref: "#/components/schemas/Event"}
        - required: [op, d]
          properties:
            op: {enum: [ready, cursor, catchup.complete, resync_required]}
            d: {$ref: "#/components/schemas/GatewayPosition"}
        - required: [op, d]
          properties:
            op: {enum: [error]}
            d: {$ref: "#/components/schemas/GatewayError"}
        - required: [op, d]
          properties:
            op: {enum: [focus]}
            d: {$ref: "#/components/schemas/GatewayFocus"}
        - required: [op, d]
          properties:
            op: {enum: [typing.start]}
            d: {$ref: "#/components/schemas/GatewayTyping"}
        - required: [op, d]
          properties:
            op: {enum: [activity]}
            d: {$ref: "#/components/schemas/GatewayActivity"}
    GatewayActivity:
      type: object
      additionalProperties: false
      required: [active]
      properties:
        active:
          description: >-
            A person is using this client, so pushes to them wait. Repeat `true`
            every 30 seconds: it lapses after `notify.activity_ttl`, and when the
            socket closes.
          type: boolean
    GatewayPosition:
      type: object
      required: [seq, head_seq, sync_epoch]
      properties:
        seq:
          description: >-
            The cursor: everything up to here has been checked.
          type: integer
          format: int64
        head_seq: {type: integer, format: int64}
        sync_epoch: {$ref: "#/components/schemas/Id"}
    GatewayError:
      type: object
      required: [code, detail]
      properties:
        code: {type: string}
        detail: {type: string}
    GatewayFocus:
      type: object
      additionalProperties: false
      required: [thread_ids]
      properties:
        thread_ids:
          description: >-
            Replaces the threads for which the client gets `run.updated`,
            `run.progress` and `typing.started`.
          type: array
          items: {$ref: "#/components/schemas/Id"}
    GatewayTyping:
      type: object
      additionalProperties: false
      required: [thread_id]
      properties:
        thread_id: {$ref: "#/components/schemas/Id"}
