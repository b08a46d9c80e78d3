module storage 'insecure.bicep' = {
  name: 'storage'
}
