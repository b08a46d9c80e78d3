name: armnorm
description: Package a Marketplace offer, or convert, check, verify, expand or compare ARM templates.
branding:
  icon: package
  color: blue

inputs:
  command:
    description: convert, check, package, verify, expand or diff.
    default: convert
  path:
    description: The template, Bicep file, offer folder or zip. For check, one file or pattern a line. For diff, the old one.
    required: true
  output:
    description: The file to write. The default is mainTemplate.json for convert, offer.zip for package, and none for expand.
  allow:
    description: Losses to accept, separated by spaces or commas.
  ignore:
    description: Codes of warnings and findings to accept, separated by spaces or commas.
  root-only:
    description: Leave modules as they are.
    default: "false"
  strict:
    description: Fail on warnings.
    default: "false"
  compact:
    description: Write JSON without white space.
    default: "false"
  prune:
    description: Drop what can never deploy.
    default: "false"
  marketplace:
    description: Prune, repair, and fail if Partner Center's arm-ttk would.
    default: "false"
  no-restore:
    description: Do not let Bicep download modules.
    default: "false"
  convertible:
    description: For check, ask only whether conversion would succeed.
    default: "false"
  service-catalog:
    description: For check and package, skip the rules that only the Marketplace has.
    default: "false"
  main:
    description: For package, the template, if its name or place is not a usual one.
  ui:
    description: For package, the UI definition, if its name or place is not a usual one.
  include:
    description: For package, further files to pack, one pattern a line.
  exclude:
    description: For package, files to leave out, one pattern a line.
  tracking-id:
    description: For package, the plan's usage attribution id, to add or correct the pid- deployment.
  after:
    description: For verify, the converted template; without it, path is converted. For diff, the new version.
  parameters:
    description: For verify and diff, one parameters file or pattern a line. For expand, one file.
  subscription:
    description: For expand, verify and diff, the subscription to deploy to.
  resource-group:
    description: For expand, verify and diff, the resource group to deploy to.
  location:
    description: For expand, verify and diff, the location of that resource group, or of the deployment.
  management-group:
    description: For expand, verify and diff, the management group to deploy to.
  deployment-name:
    description: For expand, verify and diff, the name of the root deployment.
  template-url:
    description: For expand, verify and diff, the URL that the template is deployed from.

outputs:
  result:
    description: success, failure or inconclusive.
    value: ${{ steps.armnorm.outputs.result }}
  path:
    description: The file that was written, if any.
    value: ${{ steps.armnorm.outputs.path }}
  errors:
    description: The number of errors.
    value: ${{ steps.armnorm.outputs.errors }}
  warnings:
    description: The number of warnings.
    value: ${{ steps.armnorm.outputs.warnings }}

runs:
  using: composite
  steps:
    - name: Install armnorm
      id: install
      shell: bash
      run: |
        trap 'echo "<h3>armnorm could not be installed. It needs Python 3.11 or later.</h3>" >> "$GITHUB_STEP_SUMMARY"' ERR
        for python in python3 python python3.14 python3.13 python3.12 python3.11; do
          "$python" -I -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2> /dev/null && break
        done
        private=$(mktemp -d "${RUNNER_TEMP:-/tmp}/armnorm.XXXXXX")
        "$python" -I -m venv "$private/venv"
        python="$private/venv/bin/python"
        [ -x "$python" ] || python="$private/venv/Scripts/python.exe"
        # pip builds in place, so it gets a copy: with `uses: ./`, the checkout is the user's workspace.
        mkdir "$private/source"
        cp -R "$GITHUB_ACTION_PATH"/{pyproject.toml,README.md,LICENSE,src,transforms} "$private/source"
        "$python" -I -m pip install --quiet --disable-pip-version-check "$private/source"
        echo "python=$python" >> "$GITHUB_OUTPUT"
    - name: Run armnorm
      id: armnorm
      shell: bash
      env:
        ARMNORM_PYTHON: ${{ steps.install.outputs.python }}
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_PATH: ${{ inputs.path }}
        INPUT_OUTPUT: ${{ inputs.output }}
        INPUT_ALLOW: ${{ inputs.allow }}
        INPUT_IGNORE: ${{ inputs.ignore }}
        INPUT_ROOT_ONLY: ${{ inputs.root-only }}
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_COMPACT: ${{ inputs.compact }}
        INPUT_PRUNE: ${{ inputs.prune }}
        INPUT_MARKETPLACE: ${{ inputs.marketplace }}
        INPUT_NO_RESTORE: ${{ inputs.no-restore }}
        INPUT_CONVERTIBLE: ${{ inputs.convertible }}
        INPUT_SERVICE_CATALOG: ${{ inputs.service-catalog }}
        INPUT_MAIN: ${{ inputs.main }}
        INPUT_UI: ${{ inputs.ui }}
        INPUT_INCLUDE: ${{ inputs.include }}
        INPUT_EXCLUDE: ${{ inputs.exclude }}
        INPUT_TRACKING_ID: ${{ inputs.tracking-id }}
        INPUT_AFTER: ${{ inputs.after }}
        INPUT_PARAMETERS: ${{ inputs.parameters }}
        INPUT_SUBSCRIPTION: ${{ inputs.subscription }}
        INPUT_RESOURCE_GROUP: ${{ inputs.resource-group }}
        INPUT_LOCATION: ${{ inputs.location }}
        INPUT_MANAGEMENT_GROUP: ${{ inputs.management-group }}
        INPUT_DEPLOYMENT_NAME: ${{ inputs.deployment-name }}
        INPUT_TEMPLATE_URL: ${{ inputs.template-url }}
      # -I keeps the modules of the repository that is being built out of this process.
      run: '"$ARMNORM_PYTHON" -I -m armnorm.cli.action'
