# Two lists of tools, and the findings between them: subject, verdict, kind, path and new name.
- name: removed and added
  was: [{name: a, description: Reads}]
  now: [{name: b, description: Writes}]
  want: [a breaks tool-removed, b safe tool-added]
- name: renamed, by its spelling
  was: [{name: get_issue}]
  now: [{name: getIssue}]
  want: [get_issue breaks tool-renamed getIssue]
- name: renamed, by its description, and changed too
  was: [{name: find, description: Finds issues, inputSchema: {properties: {q: {type: string}}}}]
  now: [{name: search, description: Finds issues}, {name: other}]
  want: [find breaks tool-renamed search, find breaks parameter-removed q, other safe tool-added]
- name: renamed, by its parameters
  was: [{name: mv, inputSchema: &move {properties: {from: {}, to: {}}}}]
  now: [{name: move, inputSchema: *move}]
  want: [mv breaks tool-renamed move]
- name: two could be the new name
  was: [{name: mv, inputSchema: *move}]
  now: [{name: move, inputSchema: *move}, {name: copy, inputSchema: *move}]
  want: [copy safe tool-added, move safe tool-added, mv breaks tool-removed]
- name: reordered and rewrapped
  was: [{name: a, description: "One two"}, {name: b, title: B, inputSchema: {}}]
  now: [{name: b, annotations: {title: B}, inputSchema: {type: object, $schema: x}}, {name: a, description: "One\n  two\n"}]
- name: described differently
  was: [{name: a, description: Reads, inputSchema: {properties: {p: {description: A path}}}}]
  now: [{name: a, description: Reads and sends, inputSchema: {properties: {p: {description: Any path}}}}]
  want: [a safe description-changed, a safe description-changed p]
- name: one option for another
  was: [{name: a, inputSchema: {properties: {force: {type: boolean, description: Overwrite}}}}]
  now: [{name: a, inputSchema: {properties: {quiet: {type: boolean, description: Say less}}}}]
  want: [a breaks parameter-removed force, a safe parameter-added quiet]
- name: another default
  was: [{name: a, inputSchema: {properties: {dry: {type: boolean, default: true}}}}]
  now: [{name: a, inputSchema: {properties: {dry: {type: boolean, default: false}}}}]
  want: [a safe default-changed dry]
- name: output schemas come and go
  was: [{name: a, outputSchema: {type: object}}, {name: b}]
  now: [{name: a}, {name: b, outputSchema: {type: object}}]
  want: [a breaks output-removed, b safe output-added]
- name: read-only turned destructive
  was: [{name: a, annotations: {readOnlyHint: true}}]
  now: [{name: a, annotations: {readOnlyHint: false, destructiveHint: true}}]
  want: [a breaks tool-writes]
- name: read-only, and then no hints
  was: [{name: a, annotations: {readOnlyHint: true}}]
  now: [{name: a}]
  want: [a breaks tool-writes]
- name: read-only turned additive
  was: [{name: a, annotations: {readOnlyHint: true}}]
  now: [{name: a, annotations: {destructiveHint: false}}]
  want: [a breaks tool-writes]
- name: additive turned destructive
  was: [{name: a, annotations: {destructiveHint: false}}]
  now: [{name: a, annotations: {readOnlyHint: false}}]
  want: [a breaks tool-writes]
- name: the defaults written out
  was: [{name: a}]
  now: [{name: a, annotations: {readOnlyHint: false, destructiveHint: true, idempotentHint: false, openWorldHint: true}}]
- name: hints that mean nothing for a read-only tool
  was: [{name: a, annotations: {readOnlyHint: true, destructiveHint: false}}]
  now: [{name: a, annotations: {readOnlyHint: true, destructiveHint: true, idempotentHint: true}}]
- name: marked read-only
  was: [{name: a}]
  now: [{name: a, annotations: {readOnlyHint: true}}]
  want: [a safe hint-changed]
