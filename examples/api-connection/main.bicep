@description('The name of the Service Bus namespace, and the start of the other names.')
param name string

@description('Where to create the resources.')
param location string = resourceGroup().location

module bus 'servicebus.bicep' = {
  name: 'servicebus'
  params: { name: name, location: location }
}

resource workflow 'Microsoft.Logic/workflows@2019-05-01' = {
  name: '${name}-workflow'
  location: location
  properties: {
    definition: {
      '$schema': 'https://schema.management.azure.com/providers/Microsoft.Logic/schemas/2016-06-01/workflowdefinition.json#'
      contentVersion: '1.0.0.0'
      parameters: { '$connections': { type: 'Object' } }
    }
    parameters: {
      '$connections': {
        value: {
          servicebus: {
            connectionId: bus.outputs.link.id
            id: subscriptionResourceId(bus.outputs.link.api.type, location, bus.outputs.link.api.name)
          }
        }
      }
    }
  }
}
