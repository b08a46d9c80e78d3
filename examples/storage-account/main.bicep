// One user-defined function is enough for Bicep to write languageVersion 2.0.
func storageName(prefix string, seed string) string => take('${toLower(prefix)}${uniqueString(seed)}', 24)

@description('The start of the storage account\'s name.')
@maxLength(11)
param prefix string = 'app'

@description('Where to create the storage account.')
param location string = resourceGroup().location

resource account 'Microsoft.Storage/storageAccounts@2023-05-01' = {
  name: storageName(prefix, resourceGroup().id)
  location: location
  kind: 'StorageV2'
  sku: {
    name: 'Standard_LRS'
  }
  properties: {
    allowBlobPublicAccess: false
    minimumTlsVersion: 'TLS1_2'
  }
}

output blobEndpoint string = account.properties.primaryEndpoints.blob
