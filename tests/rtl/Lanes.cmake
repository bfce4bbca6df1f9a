# The tests of the electrode lanes and their units.
