type connection = {
  id: string
  api: { name: string, type: string }
}

param name string
param location string

var apiType = 'Microsoft.Web/locations/managedApis'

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
    api: { id: subscriptionResourceId(apiType, location, 'servicebus'), type: apiType }
    parameterValues: { connectionString: namespace::sender.listKeys().primaryConnectionString }
  }
}

// api.name and api.type are read back from Azure, so they are known only once the connection exists.
output link connection = {
  id: link.id
  api: { name: link.properties.api.name, type: link.properties.api.type }
}
