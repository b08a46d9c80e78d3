@description('The machine that serves the site.')
type serverSettings = {
  @minLength(1)
  @maxLength(40)
  name: string

  @description('The text of the start page.')
  greeting: string?
}

@description('The region to deploy to.')
param location string = resourceGroup().location

@description('The web server.')
param server serverSettings

@description('The size of its virtual machine.')
param vmSize string = 'Standard_B2s'

@description('The name of the administrator.')
param adminUsername string

@description('The SSH public key of the administrator.')
@secure()
param adminPublicKey string

@description('Where the files of this package are.')
param _artifactsLocation string = deployment().properties.templateLink.uri

@description('The token that gives access to them.')
@secure()
param _artifactsLocationSasToken string = ''

module network 'modules/network.bicep' = {
  name: 'network'
  params: {
    location: location
    name: server.name
  }
}

resource machine 'Microsoft.Compute/virtualMachines@2024-03-01' = {
  name: server.name
  location: location
  properties: {
    hardwareProfile: { vmSize: vmSize }
    storageProfile: {
      imageReference: { publisher: 'Canonical', offer: 'ubuntu-24_04-lts', sku: 'server', version: 'latest' }
      osDisk: { createOption: 'FromImage' }
    }
    osProfile: {
      computerName: server.name
      adminUsername: adminUsername
      linuxConfiguration: {
        disablePasswordAuthentication: true
        ssh: { publicKeys: [{ path: '/home/${adminUsername}/.ssh/authorized_keys', keyData: adminPublicKey }] }
      }
    }
    networkProfile: { networkInterfaces: [{ id: network.outputs.interfaceId }] }
  }
}

resource install 'Microsoft.Compute/virtualMachines/extensions@2024-03-01' = {
  parent: machine
  name: 'install'
  location: location
  properties: {
    publisher: 'Microsoft.Azure.Extensions'
    type: 'CustomScript'
    typeHandlerVersion: '2.1'
    protectedSettings: {
      fileUris: [uri(_artifactsLocation, 'scripts/install.sh${_artifactsLocationSasToken}')]
      commandToExecute: 'bash install.sh ${base64(server.?greeting ?? 'It works.')}'
    }
  }
}

output address string = network.outputs.address
