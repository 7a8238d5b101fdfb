# The stand-in for the payment API listens on this machine.
allow_http: [127.0.0.1]
env:
  DATABASE: .reprise/billing.db
