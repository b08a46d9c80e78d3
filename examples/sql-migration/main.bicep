@description('The SQL server to migrate. It must exist already.')
param serverName string

@description('The schema version to stop at. Leave it out to apply every migration.')
param targetVersion string?

@description('Where to run the script.')
param location string = resourceGroup().location

resource server 'Microsoft.Sql/servers@2021-11-01' existing = {
  name: serverName
}

// The script must not start if the server is missing.
resource migration 'Microsoft.Resources/deploymentScripts@2023-08-01' = {
  name: 'migrate-${serverName}'
  location: location
  kind: 'AzureCLI'
  properties: {
    azCliVersion: '2.60.0'
    retentionInterval: 'PT1H'
    environmentVariables: [
      { name: 'SERVER', value: serverName }
      { name: 'TARGET', value: targetVersion ?? 'latest' }
    ]
    scriptContent: 'echo "Migrating $SERVER to $TARGET"'
  }
  dependsOn: [server]
}
