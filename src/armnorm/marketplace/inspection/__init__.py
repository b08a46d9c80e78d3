"""An offer as arm-ttk sees it, for the rules to share."""
