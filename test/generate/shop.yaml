name: Corner Shop
description: Products, the people who buy them, and their orders.
entities:
  Product:
    name: string
    sku: { type: string, unique: true, max: 12, label: SKU }
    price: { type: money, min: 0 }
    stock: { type: integer, min: 0, default: 10 }
    tags: [Tag]
    on_sale: { type: boolean, default: true }
    weight: decimal?
    page: url?
    description: text?
  Tag:
    name: { type: string, unique: true }
    products: [Product]
  Customer:
    name: string
    email: { type: email, unique: true }
    referrer: { type: Customer?, on_delete: clear }
  Order:
    customer: Customer
    placed_on: { type: date, default: today }
    status: { type: [open, paid, shipped], default: open, readonly: true }
    total: { type: money, default: 0, readonly: true }
    lines: [OrderLine]
    timestamps: true
  OrderLine:
    order: { type: Order, on_delete: cascade }
    product: Product
    quantity: { type: integer, min: 1, default: 1 }
    unique: [order, product]
  Transfer:
    source: Customer
    target: Customer
    amount: { type: money, min: 0.1 }
