# Each change to a schema is made in four places: a tool's input and an API's request, which must give "sent", and
# a tool's output and an API's response, which must give "returned". A finding is its verdict, kind, path and new name.
# "was" and "now" are the schema of the member x, or with "whole" the object that holds it.

# Other spellings of the same thing.
- name: reordered keys
  whole: true
  was: {type: object, required: [a, b], properties: {a: {type: string, enum: [p, q]}, b: {type: integer, minimum: 1}}}
  now: {properties: {b: {minimum: 1.0, type: integer}, a: {enum: [q, p], type: string}}, required: [b, a], type: object}
- name: null as pydantic and as zod write it
  was: {anyOf: [{type: string, maxLength: 9}, {type: "null"}], default: null, title: X}
  now: {type: ["null", string], maxLength: 9}
- name: nullable
  was: {type: string, nullable: true}
  now: {oneOf: [{type: "null"}, {type: string}]}
- name: an optional value as zod 3 writes it
  was: {anyOf: [{not: {}}, {type: string}]}
  now: {type: string}
- name: an integer as zod 4 writes it
  was: {type: integer}
  now: {type: integer, minimum: -9007199254740991, maximum: 9007199254740991}
- name: a record as zod 4 writes it
  was: {type: object, additionalProperties: {type: string}}
  now: {type: object, propertyNames: {type: string}, additionalProperties: {type: string}}
- name: constants for an enum
  was: {enum: [a, b]}
  now: {anyOf: [{type: string, const: b}, {const: a}]}
- name: an exclusive bound of an integer
  was: {type: integer, exclusiveMinimum: 0}
  now: {type: integer, minimum: 1}
- name: an exclusive bound in draft 4
  was: {type: number, maximum: 5, exclusiveMaximum: true}
  now: {type: number, exclusiveMaximum: 5}
- name: keywords that say nothing
  was: {type: array, items: {type: object}}
  now: {type: array, minItems: 0, uniqueItems: false, items: {type: object, properties: {}, required: [], additionalProperties: true}}
- name: moved behind a reference
  was: {type: object, required: [a], properties: {a: {type: string}}}
  now: {$ref: "#/$defs/A"}
  now_defs: {A: {type: object, required: [a], properties: {a: {type: string}}}}
- name: split by allOf
  was: {type: object, required: [a], properties: {a: {type: string}, b: {type: string}}}
  now: {allOf: [{$ref: "#/$defs/A"}, {required: [a], properties: {b: {type: string}}}]}
  now_defs: {A: {type: object, properties: {a: {type: string}}}}
- name: a definition renamed, in a circle
  was: {$ref: "#/$defs/A"}
  was_defs: {A: {type: object, properties: {next: {$ref: "#/$defs/A"}}}}
  now: {$ref: "#/$defs/B"}
  now_defs: {B: {type: object, properties: {next: {$ref: "#/$defs/B"}}}}
- name: a union reordered
  was: {oneOf: [{properties: {k: {const: a}, n: {type: integer}}}, {properties: {k: {const: b}, n: {type: string}}}]}
  now: {anyOf: [{properties: {k: {const: b}, n: {type: string}}}, {properties: {k: {const: a}, n: {type: integer}}}]}

# Members.
- name: removed
  whole: true
  was: {properties: {a: {type: string}, b: {type: string}}}
  now: {properties: {a: {type: string}}}
  sent: [breaks parameter-removed b]
  returned: [breaks field-removed b]
- name: added
  whole: true
  was: {type: object}
  now: {required: [b], properties: {a: {type: string}, b: {type: string}}}
  sent: [breaks parameter-required b, safe parameter-added a]
  returned: [safe field-added a, safe field-added b]
- name: made required
  whole: true
  was: {properties: {a: {type: string}}}
  now: {properties: {a: {type: string}}, required: [a]}
  sent: [breaks parameter-required a]
  returned: [safe field-required a]
- name: made optional
  whole: true
  was: {properties: {a: {type: string}}, required: [a]}
  now: {properties: {a: {type: string}}}
  sent: [safe parameter-optional a]
  returned: [breaks field-optional a]
- name: renamed
  whole: true
  was: {required: [path], properties: {path: {type: string}, dry_run: {type: boolean}, force: {type: boolean}}}
  now: {required: [file], properties: {file: {type: string}, dryRun: {type: boolean}, force: {type: boolean}}}
  sent: [breaks parameter-renamed dry_run dryRun, breaks parameter-renamed path file]
  returned: [breaks field-renamed dry_run dryRun, breaks field-renamed path file]
- name: replaced by something else
  whole: true
  was: {properties: {a: {type: string}}}
  now: {properties: {b: {type: integer}}}
  sent: [breaks parameter-removed a, safe parameter-added b]
  returned: [breaks field-removed a, safe field-added b]
- name: renamed inside a list
  was: {type: array, items: {properties: {old_text: {type: string}}}}
  now: {type: array, items: {properties: {oldText: {type: string}}}}
  sent: ["breaks parameter-renamed x[].old_text x[].oldText"]
  returned: ["breaks field-renamed x[].old_text x[].oldText"]
- name: closed to other keys
  was: {type: object}
  now: {type: object, additionalProperties: false}
  sent: [breaks parameter-narrowed x]
  returned: [safe field-narrowed x]
- name: opened to other keys
  was: {type: object, additionalProperties: false}
  now: {type: object}
  sent: [safe parameter-widened x]
  returned: [safe field-widened x]
- name: a map's values retyped
  was: {type: object, additionalProperties: {type: string}}
  now: {type: object, additionalProperties: {type: integer}}
  sent: [breaks parameter-retyped x.*]
  returned: [breaks field-retyped x.*]
- name: a shared definition, behind null and in a circle
  whole: true
  was: &shared {properties: {a: {$ref: "#/$defs/A"}, b: {anyOf: [{$ref: "#/$defs/A"}, {type: "null"}]}}}
  was_defs: {A: {type: object, properties: {zip: {type: string}, next: {$ref: "#/$defs/A"}}}}
  now: *shared
  now_defs: {A: {type: object, properties: {next: {$ref: "#/$defs/A"}}}}
  sent: [breaks parameter-removed a.zip, breaks parameter-removed b.next.zip, breaks parameter-removed b.zip]
  returned: [breaks field-removed a.zip, breaks field-removed b.next.zip, breaks field-removed b.zip]
- name: one branch of a union changed
  was: {oneOf: [{properties: {k: {const: a}, n: {type: integer}}}, {properties: {k: {const: b}}}]}
  now: {oneOf: [{properties: {k: {const: b}}}, {required: [n], properties: {k: {const: a}, n: {type: integer}}}]}
  sent: [breaks parameter-required x.n]
  returned: [safe field-required x.n]

# Types.
- name: retyped
  was: {type: string}
  now: {type: integer}
  sent: [breaks parameter-retyped x]
  returned: [breaks field-retyped x]
- name: one value made a list
  was: {type: string}
  now: {type: array, items: {type: string}}
  sent: [breaks parameter-retyped x]
  returned: [breaks field-retyped x]
- name: another format
  was: {type: string, format: date}
  now: {type: string, format: date-time}
  sent: [breaks parameter-retyped x]
  returned: [breaks field-retyped x]
- name: a tuple's item retyped
  was: {type: array, prefixItems: [{type: string}, {type: string}]}
  now: {type: array, prefixItems: [{type: string}, {type: boolean}]}
  sent: ["breaks parameter-retyped x[1]"]
  returned: ["breaks field-retyped x[1]"]
- name: one value of an enum for another
  was: {enum: [a, b]}
  now: {enum: [a, c]}
  sent: [breaks parameter-narrowed x, safe parameter-widened x]
  returned: [breaks field-widened x, safe field-narrowed x]

# Each of these narrows x, so it breaks what is sent. It is also tried backwards, when it breaks what is returned.
- {name: a number to an integer, narrows: true, was: {type: number}, now: {type: integer}}
- {name: no longer null, narrows: true, was: {anyOf: [{type: string}, {type: "null"}]}, now: {type: string}}
- {name: anything to a string, narrows: true, was: {}, now: {type: string}}
- {name: fewer values, narrows: true, was: {enum: [a, b]}, now: {enum: [a]}}
- {name: fewer long numbers, narrows: true, was: {enum: [9007199254740992, 9007199254740993]}, now: {enum: [9007199254740992]}}
- {name: text to an enum, narrows: true, was: {type: string}, now: {type: string, enum: [a]}}
- {name: a lower maximum, narrows: true, was: {type: integer, maximum: 100}, now: {type: integer, maximum: 50}}
- {name: a minimum, narrows: true, was: {type: number}, now: {type: number, minimum: 0}}
- {name: a bound made exclusive, narrows: true, was: {type: number, minimum: 0}, now: {type: number, exclusiveMinimum: 0}}
- {name: a longer shortest text, narrows: true, was: {type: string}, now: {type: string, minLength: 1}}
- {name: fewer items, narrows: true, was: {type: array, maxItems: 9}, now: {type: array, maxItems: 3}}
- {name: unique items, narrows: true, was: {type: array}, now: {type: array, uniqueItems: true}}
- {name: a coarser step, narrows: true, was: {type: number, multipleOf: 0.1}, now: {type: number, multipleOf: 0.3}}
- {name: a pattern, narrows: true, was: {type: string}, now: {type: string, pattern: ^a}}
- {name: a bound behind null, narrows: true, was: {type: [integer, "null"]}, now: {anyOf: [{type: integer, maximum: 3}, {type: "null"}]}}
- name: a union with one branch fewer
  narrows: true
  was: {oneOf: [{properties: {k: {const: a}}}, {properties: {k: {const: b}}}]}
  now: {properties: {k: {const: b}}}

# What cannot be judged is never passed.
- {name: another pattern, unjudged: true, was: {type: string, pattern: ^a}, now: {type: string, pattern: "^[ab]"}}
- {name: a condition, unjudged: true, was: {type: object}, now: {type: object, if: {required: [a]}, then: {required: [b]}}}
- {name: another remote schema, unjudged: true, was: {$ref: "https://example.com/a.json"}, now: {$ref: "https://example.com/b.json"}}
- {name: a reference to nothing, unjudged: true, was: {type: string}, now: {$ref: "#/$defs/Absent"}}
- {name: a smaller integer, narrows: true, was: {type: integer, format: int64}, now: {type: integer, format: int32}}
- {name: a smaller float, narrows: true, was: {type: number, format: double}, now: {type: number, format: float}}
- {name: an unsigned integer within a signed one, narrows: true, was: {type: integer, format: int64}, now: {type: integer, format: uint16}}
