# Two descriptions, and the findings between them: operation, verdict, kind, path and new name.
# One that names no version is OpenAPI 3.1.
- name: removed and added
  was: {paths: {/a: {get: {operationId: a}}}}
  now: {paths: {/b: {get: {operationId: b}}}}
  want: [a breaks operation-removed, b safe operation-added]
- name: moved
  was: {paths: {/a: {get: {operationId: a}}}}
  now: {paths: {/b: {post: {operationId: a}}}}
  want: [a breaks operation-moved]
- name: another operationId
  was: {paths: {/a: {get: {operationId: a}}}}
  now: {paths: {/a: {get: {operationId: b}}}}
  want: [a safe operation-renamed b]
- name: a path's placeholder renamed, a header's case, a shared parameter, prose and examples
  was: {paths: {"/a/{id}": {get: {parameters: [{name: id, in: path, schema: {type: string}}, {name: X-Trace, in: header}]}}}}
  now:
    paths:
      /a/{key}:
        parameters: [{$ref: "#/components/parameters/Key"}]
        get: {summary: New, parameters: [{name: x-trace, in: header, example: 1, style: simple}]}
    components: {parameters: {Key: {name: key, in: path, required: true, description: New, schema: {type: string}}}}
- name: a placeholder renamed and retyped
  was: {paths: {"/a/{id}": {get: {operationId: a, parameters: [{name: id, in: path, schema: {type: string}}]}}}}
  now: {paths: {"/a/{key}": {get: {operationId: a, parameters: [{name: key, in: path, schema: {type: integer}}]}}}}
  want: [a breaks parameter-retyped id]
- name: parameters come, go and change
  was:
    paths: {/a: {get: {operationId: a, parameters: [
      {name: gone, in: query, schema: {type: boolean}}, {name: must, in: query}, {name: may, in: query, required: true},
      {name: page_size, in: query}, {name: state, in: query, schema: {enum: [a, b]}}, {name: ids, in: query, schema: {type: array}}]}}}
  now:
    paths: {/a: {get: {operationId: a, parameters: [
      {name: must, in: query, required: true}, {name: may, in: query}, {name: new, in: cookie}, {name: key, in: header, required: true},
      {name: pageSize, in: query}, {name: state, in: query, schema: {enum: [a]}}, {name: ids, in: query, explode: false, schema: {type: array}}]}}}
  want: [a breaks parameter-removed gone, a breaks parameter-retyped ids, a breaks parameter-required key, a breaks parameter-required must,
    a breaks parameter-renamed page_size pageSize, a breaks parameter-narrowed state, a safe parameter-optional may, a safe parameter-added new]
- name: a body made required
  was: {paths: {/a: {post: {operationId: a, requestBody: {content: {application/json: {}}}}}}}
  now: {paths: {/a: {post: {operationId: a, requestBody: {required: true, content: {application/json: {}}}}}}}
  want: [a breaks parameter-required]
- name: a media type removed
  was: {paths: {/a: {post: {operationId: a, requestBody: {content: {application/json: {}, text/csv: {}}}}}}}
  now: {paths: {/a: {post: {operationId: a, requestBody: {content: {"application/json; charset=utf-8": {}}}}}}}
  want: [a breaks request-body-media-type-removed]
- name: another status
  was: {paths: {/a: {post: {operationId: a, responses: {"200": {}}}}}}
  now: {paths: {/a: {post: {operationId: a, responses: {"201": {}}}}}}
  want: [a breaks response-success-status-removed, a safe response-success-status-added]
- name: a response's headers
  was: {paths: {/a: {get: {operationId: a, responses: {"200": {headers: {ETag: {required: true}, Left: {schema: {type: integer}}}}}}}}}
  now: {paths: {/a: {get: {operationId: a, responses: {"200": {headers: {left: {schema: {type: number}}}}}}}}}
  want: [a breaks required-response-header-removed, a breaks field-widened left]
- name: one schema in both directions
  was:
    paths: &both
      /a:
        post: {operationId: put, requestBody: &pet {content: {application/json: {schema: {$ref: "#/components/schemas/Pet"}}}}}
        get: {operationId: get, responses: {"200": {content: {application/json: {schema: {$ref: "#/components/schemas/Pet"}}}}}}
    components: {schemas: {Pet: {properties: {kind: {enum: [cat]}, password: {type: string, writeOnly: true}}}}}
  now:
    paths: *both
    components: {schemas: {Pet: {required: [id], properties: {kind: {enum: [cat, dog]}, id: {type: string, readOnly: true}}}}}
  want: [get breaks field-widened kind, get safe field-added id, put breaks parameter-removed password, put safe parameter-widened kind]
- name: a webhook's request is what its users read
  was:
    webhooks: &hook {born: {post: {operationId: born, requestBody: *pet}}}
    components: &cats {schemas: {Pet: {properties: {kind: {enum: [cat]}}}}}
  now:
    webhooks: *hook
    components: &dogs {schemas: {Pet: {required: [age], properties: {kind: {enum: [cat, dog]}, age: {type: integer}}}}}
  want: [born breaks field-widened kind, born safe field-added age]
- name: and so is a callback's
  was:
    paths: &callback {/a: {post: {operationId: a, callbacks: {born: {"{$request.body#/url}": {post: {requestBody: *pet}}}}}}}
    components: *cats
  now: {paths: *callback, components: *dogs}
  want: [a breaks field-widened kind, a safe field-added age]
- name: a stream, by a method of 3.2
  was:
    openapi: 3.2.0
    paths: &stream {/a: {query: {operationId: a, responses: {"200": {content: {application/jsonl: {itemSchema: {$ref: "#/components/schemas/Pet"}}}}}}}}
    components: *cats
  now: {openapi: 3.2.0, paths: *stream, components: *dogs}
  want: ["a breaks field-widened [].kind", "a safe field-added [].age"]
- name: a schema in another file
  was: &parted {paths: {/a: {get: {operationId: a, responses: {"200": {content: {application/json: {schema: {$ref: "part.json#/properties/pet"}}}}}}}}}
  was_part: {properties: {pet: {properties: {age: {type: integer}}}}}
  now: *parted
  now_part: {properties: {pet: {type: object}}}
  want: [a breaks field-removed age]
- name: a login is needed
  was: {paths: &plain {/a: {get: {operationId: a}}}}
  now: {paths: *plain, security: [{key: []}], components: &key {securitySchemes: {key: {type: apiKey, in: header, name: X-Key}}}}
  want: [a breaks api-security-anonymous-access-removed]
- name: a scheme under another name
  was: {paths: *plain, security: [{key: []}], components: *key}
  now: {paths: {/a: {get: {operationId: a, security: [{other: []}]}}}, components: {securitySchemes: {other: {type: apiKey, in: header, name: x-key}}}}
- name: a key in another header
  was: {paths: *plain, security: [{key: []}], components: *key}
  now: {paths: *plain, security: [{key: []}], components: {securitySchemes: {key: {type: apiKey, in: header, name: X-Token}}}}
  want: [a breaks api-security-removed, a safe api-security-added]
- name: deprecated
  was: {paths: *plain}
  now: {paths: {/a: {get: {operationId: a, deprecated: true}}}}
  want: [a safe endpoint-deprecated]
- name: another host
  was: {paths: *plain, servers: [{url: "https://example.com/v1"}]}
  now: {paths: *plain, servers: [{url: "https://test.example.com/v1/"}]}
  want: ["api:t safe host-changed"]
- name: one more host
  was: {paths: *plain, servers: [{url: "https://example.com/v1"}]}
  now: {paths: *plain, servers: [{url: "https://example.com/v1"}, {url: "https://test.example.com/v1"}]}
- name: another base path
  was: {paths: *plain, servers: [{url: "https://example.com/v1"}]}
  now: {paths: *plain, servers: [{url: "https://example.com/v2"}]}
  want: ["api:t breaks base-path-changed"]
- name: from 2.0 to 3.1
  was: &swagger
    swagger: "2.0"
    paths:
      /a:
        post:
          operationId: a
          parameters: [{name: pet, in: body, required: true, schema: {$ref: "#/definitions/Pet"}}, {name: n, in: query, type: array, items: {type: integer}}]
          responses: {"200": {schema: {$ref: "#/definitions/Pet"}}}
        put: {operationId: b, parameters: [{name: note, in: formData, type: string, required: true}]}
    definitions: {Pet: {properties: {age: {type: integer, x-nullable: true}}}}
  now:
    paths:
      /a:
        post:
          operationId: a
          parameters: [{name: n, in: query, explode: false, schema: {type: array, items: {type: integer}}}]
          requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Pet"}}}}
          responses: {"200": *pet}
        put:
          operationId: b
          requestBody: {required: true, content: {application/x-www-form-urlencoded: {schema: {required: [note], properties: {note: {type: string}}}}}}
    components: {schemas: {Pet: {properties: {age: {type: [integer, "null"]}}}}}
- name: within 2.0
  was: *swagger
  now:
    swagger: "2.0"
    paths:
      /a:
        post:
          operationId: a
          parameters: [{name: any, in: body, required: true, schema: {$ref: "#/definitions/Pet"}}, {name: n, in: query, type: array, items: {type: integer, maximum: 9}}]
          responses: {"200": {schema: {$ref: "#/definitions/Pet"}}}
        put: {operationId: b, parameters: [{name: note, in: formData, type: string, maxLength: 9, required: true}]}
    definitions: {Pet: {properties: {age: {type: integer}}}}
  want: [a breaks parameter-narrowed age, "a breaks parameter-narrowed n[]", a safe field-narrowed age, b breaks parameter-narrowed note]
- name: a discriminator's implied value spelled out
  was: &discriminated
    paths: {/a: {post: {operationId: a, requestBody: {content: {application/json: {schema: {
      oneOf: [{$ref: "#/components/schemas/Cat"}, {$ref: "#/components/schemas/Dog"}], discriminator: {propertyName: kind}}}}}}}}
    components: {schemas: {Cat: {required: [purrs]}, Dog: {required: [barks]}}}
  now:
    paths: {/a: {post: {operationId: a, requestBody: {content: {application/json: {schema: {
      oneOf: [{$ref: "#/components/schemas/Cat"}, {$ref: "#/components/schemas/Dog"}], discriminator: {propertyName: kind, mapping: {Cat: "#/components/schemas/Cat"}}}}}}}}}
    components: {schemas: {Cat: {required: [purrs]}, Dog: {required: [barks]}}}
- name: a discriminator's value renamed
  was: *discriminated
  now:
    paths: {/a: {post: {operationId: a, requestBody: {content: {application/json: {schema: {
      oneOf: [{$ref: "#/components/schemas/Cat"}, {$ref: "#/components/schemas/Dog"}], discriminator: {propertyName: kind, mapping: {cat: Cat}}}}}}}}}
    components: {schemas: {Cat: {required: [purrs]}, Dog: {required: [barks]}}}
  want: [a breaks parameter-narrowed kind, a safe parameter-widened kind]
- name: another discriminator
  was: *discriminated
  now:
    paths: {/a: {post: {operationId: a, requestBody: {content: {application/json: {schema: {
      oneOf: [{$ref: "#/components/schemas/Cat"}, {$ref: "#/components/schemas/Dog"}], discriminator: {propertyName: type}}}}}}}}
    components: {schemas: {Cat: {required: [purrs]}, Dog: {required: [barks]}}}
  want: [a breaks parameter-retyped]
- name: a subtype that only allOf tells of loses a field, which its sibling's operation never had
  was: &family
    paths: &pets
      /a:
        get: {operationId: any, responses: {"200": *pet}}
        put: {operationId: put, requestBody: *pet}
        post: {operationId: dog, responses: {"200": {content: {application/json: {schema: {$ref: "#/components/schemas/Dog"}}}}}}
    components:
      schemas:
        Pet: &base {properties: {kind: {type: string}}, discriminator: {propertyName: kind}}
        Dog: &dog {allOf: [{$ref: "#/components/schemas/Pet"}, {properties: {barks: {type: boolean}}}]}
        Cat: &cat {allOf: [{$ref: "#/components/schemas/Pet"}, {properties: {lives: {type: integer}}}]}
  now: {paths: *pets, components: {schemas: {Pet: *base, Dog: *dog, Cat: {allOf: [{$ref: "#/components/schemas/Pet"}]}}}}
  want: [any breaks field-removed lives, put breaks parameter-removed lives]
- name: a subtype removed
  was: *family
  now: {paths: *pets, components: {schemas: {Pet: *base, Dog: *dog}}}
  want: [any safe field-narrowed kind, put breaks parameter-narrowed kind]
- name: a subtype of a subtype added
  was: *family
  now: {paths: *pets, components: {schemas: {Pet: *base, Dog: *dog, Cat: *cat, Kitten: {allOf: [{$ref: "#/components/schemas/Cat"}]}}}}
  want: [any breaks field-widened kind, put safe parameter-widened kind]
- name: a subtype renamed behind a mapping
  was: *family
  now:
    paths: *pets
    components: {schemas: {Dog: *dog, Feline: *cat, Pet: {properties: {kind: {type: string}}, discriminator: {propertyName: kind, mapping: {Cat: Feline}}}}}
- name: the servers of a path
  was: {paths: {/a: {servers: [{url: /v1}], get: {operationId: a}}, /b: {get: {operationId: b}}}}
  now: {paths: {/a: {servers: [{url: /v2}], get: {operationId: a}}, /b: {get: {operationId: b}}}}
  want: [a breaks operation-moved]
- name: an operation's own servers keep it where it was
  was: {servers: [{url: /v1}], paths: {/a: {get: {operationId: a}}}}
  now: {servers: [{url: /v2}], paths: {/a: {servers: [{url: /v3}], get: {operationId: a, servers: [{url: /v1/}]}}}}
- name: a prefix moves to the server
  was: {paths: {"/v1/a/{id}": {get: {parameters: [{name: id, in: path}]}}}}
  now: {servers: [{url: "https://example.com/v1"}], paths: {"/a/{id}": {get: {parameters: [{name: id, in: path}]}}}}
- name: a prefix moves to the server, and an operation that lacked it moves
  was: {servers: [{url: /}], paths: {/v1/a: {get: {operationId: a}}, /health: {get: {operationId: b}}}}
  now: {servers: [{url: /v1}], paths: {/a: {get: {operationId: a}}, /health: {get: {operationId: b}}}}
  want: ["api:t breaks base-path-changed"]
