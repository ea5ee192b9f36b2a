plugin "PLUGIN_NAME" {}
