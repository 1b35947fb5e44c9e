# Names that are keywords or clash with a framework's, and every type and rule.
name: Zoë's "Café" <1>
description: Tries {{everything}} at once.
entities:
  Class:
    class: { type: string, unique: true, min: 2, max: 8 }
    from: date
    date: date?
    metadata: text?
    json: { type: number, min: -1.5, max: 0 }
    toString: boolean
    class record: integer?
    parent: Class?
    list: { type: [Class], many_to_many: true }
    favourite: { type: Base?, on_delete: clear }
  Task:
    task: Class
    backup_id: Class
    a b: datetime
    ends: { type: datetime?, default: now }
    l: boolean?
    state: { type: ['to "do"', "naïve\\", 3], default: "naïve\\" }
    größe: { type: integer, min: 0, unique: true }
    weight: number?
    limit: { type: decimal, scale: 8, min: -0.5, max: 0.5, default: 0, unique: true }
  Base:
    str: { type: "email?", label: 名前 }
    kind: { choices: [a, b], required: false }
    owner: { to: Task, unique: true }
    model_name: { type: text, default: 'a "b" {c}' }
