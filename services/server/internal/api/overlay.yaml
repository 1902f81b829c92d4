overlay: 1.0.0
info: {title: Go server, version: "1"}
actions:
  # Go has no union types. An event is one struct, and its payload stays JSON until its type is known.
  - target: $.components.schemas.Event.oneOf
    remove: true
  - target: $.components.schemas.Event.properties.payload
    update:
      x-go-type: jsontext.Value
      x-go-type-import: {path: github.com/go-json-experiment/json/jsontext}
  # Likewise a frame.
  - target: $.components.schemas.GatewayFrame.oneOf
    remove: true
  - target: $.components.schemas.GatewayFrame.properties.d
    update: {type: object}
