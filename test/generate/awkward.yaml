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
  Task:
    task: Class
    backup_id: Class
    a b: datetime
    ends: datetime?
    l: boolean?
    state: ['to "do"', "naïve\\", 3]
    größe: { type: integer, min: 0, unique: true }
    weight: number?
  String:
    str: { type: "email?", label: 名前 }
    kind: { choices: [a, b], required: false }
    owner: { to: Task, unique: true }
  Café:
    model_name: text
