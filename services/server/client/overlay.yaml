overlay: 1.0.0
info: {title: Go client, version: "1"}
actions:
  # Without a pointer the client would send the zero value of a parameter
  # that the caller left out.
  - target: $.components.parameters[?(@.in != 'path')]
    update: {x-go-type-skip-optional-pointer: false}
  - target: $.paths.*.*.parameters[?(@.in == 'query' || @.in == 'header')]
    update: {x-go-type-skip-optional-pointer: false}
  # Go has no union types. An event is one struct, and its payload stays JSON until its type is known.
  - target: $.components.schemas.Event.oneOf
    remove: true
  - target: $.components.schemas.Event.properties.payload
    update:
      x-go-type: json.RawMessage
  # Likewise a frame.
  - target: $.components.schemas.GatewayFrame.oneOf
    remove: true
  - target: $.components.schemas.GatewayFrame.properties.d
    update: {type: object}
