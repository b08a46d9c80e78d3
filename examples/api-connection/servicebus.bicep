type connection = {
  id: string
  api: { name: string, type: string }
}

param name string
param location string

resource namespace 'Microsoft.ServiceBus/namespaces@2021-11-01' = {
  name: name
  location: location
  sku: { name: 'Standard' }

  resource sender 'AuthorizationRules' = {
    name: 'send'
    properties: { rights: ['Send'] }
  }
}

resource link 'Microsoft.Web/connections@2016-06-01' = {
  name: '${name}-connection'
  location: location
  properties: {
    api: { id: subscriptionResourceId('Microsoft.Web/locations/managedApis', location, 'servicebus') }
    parameterValues: { connectionString: namespace::sender.listKeys().primaryConnectionString }
  }
}

// Azure fills in api.name and api.type when it creates the connection.
output link connection = {
  id: link.id
  api: { name: link.properties.api.name, type: link.properties.api.type }
}
