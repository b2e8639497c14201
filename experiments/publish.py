def publish(root):
    pass
