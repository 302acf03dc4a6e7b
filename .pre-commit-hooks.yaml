# Each takes the whole project, since a change to a script can break an object. They use the installed command.
- id: objanim-lists
  name: objanim init --lists
  description: Renews the saved copy of X-Plane's lists, so that CI knows each name that the commit uses
  entry: objanim init --lists
  language: system
  pass_filenames: false
- id: objanim-check
  name: objanim check
  description: Finds the mistakes in an X-Plane aircraft or scenery pack
  entry: objanim check --format concise
  language: system
  pass_filenames: false
- id: objanim-test
  name: objanim test
  description: Runs the project's tests of poses and of the cockpit
  entry: objanim test
  language: system
  pass_filenames: false
