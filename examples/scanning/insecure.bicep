param name string?

resource account 'Microsoft.Storage/storageAccounts@2023-05-01' = {
  name: name ?? 'insecure'
  location: 'eastus'
  kind: 'StorageV2'
  sku: { name: 'Standard_LRS' }
  properties: {
    supportsHttpsTrafficOnly: false
    minimumTlsVersion: 'TLS1_0'
    networkAcls: { defaultAction: 'Allow' }
  }
}
