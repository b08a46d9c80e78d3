param location string
param name string

@description('Who may reach port 80. Without it, everyone may.')
param allowedSource string?

resource rules 'Microsoft.Network/networkSecurityGroups@2023-11-01' = {
  name: '${name}-rules'
  location: location
  properties: {
    securityRules: [
      {
        name: 'http'
        properties: {
          priority: 100
          direction: 'Inbound'
          access: 'Allow'
          protocol: 'Tcp'
          sourceAddressPrefix: allowedSource ?? 'Internet'
          sourcePortRange: '*'
          destinationAddressPrefix: '*'
          destinationPortRange: '80'
        }
      }
    ]
  }
}

resource network 'Microsoft.Network/virtualNetworks@2023-11-01' = {
  name: '${name}-network'
  location: location
  properties: {
    addressSpace: { addressPrefixes: ['10.0.0.0/24'] }
    subnets: [{ name: 'web', properties: { addressPrefix: '10.0.0.0/24', networkSecurityGroup: { id: rules.id } } }]
  }
}

resource address 'Microsoft.Network/publicIPAddresses@2023-11-01' = {
  name: '${name}-address'
  location: location
  sku: { name: 'Standard' }
  properties: { publicIPAllocationMethod: 'Static' }
}

resource interface 'Microsoft.Network/networkInterfaces@2023-11-01' = {
  name: '${name}-interface'
  location: location
  properties: {
    ipConfigurations: [
      {
        name: 'public'
        properties: {
          subnet: { id: resourceId('Microsoft.Network/virtualNetworks/subnets', network.name, 'web') }
          publicIPAddress: { id: address.id }
        }
      }
    ]
  }
}

output interfaceId string = interface.id
output address string = address.properties.ipAddress
