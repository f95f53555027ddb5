//! The list of commands, with the everyday ones first.

pub const TEMPLATE: &str = r#"{about}

{usage-heading} {usage}

Every day:
  save      Write down where the work stands        save --goal "Export invoices" --next "Retry failed jobs"
  resume    Show that, and what has changed since   resume
  check     Report what would mislead its reader    check --fix
  list      List the tasks                          list
  close     Mark a task as finished                 close export-invoices
  recover   Pick up a session that never saved      recover --save

On another machine:
  push      Send a task with its uncommitted work   push origin
  pull      Take it into this clone                 pull origin

Now and then:
  search    Find text in the checkpoints
  restore   Undo the last write, or bring back an earlier version
  convert   Move a task into another format
  migrate   Bring an old .checkpoint into the current schema
  debt      Show what became of each debt item
  explain   Describe a rule
  setup     Install the hooks, the skill and the MCP server in coding agents
  doctor    Tell whether all is in place for the agents

For other programs:
  server, mcp, hook, completions, man, schema

Options:
{options}

`checkpoint-lsp COMMAND --help` tells more.{after-help}"#;
