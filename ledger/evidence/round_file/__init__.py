"""The evidence file of one round, in format 1: a web page that holds its events and their proofs.

A file is checked by writing it again from its proved events, and comparing the two. So every word
and byte that this package writes is part of the format, and none may change. It takes no wording
or template from elsewhere. A new type of event may be given words here, since no earlier file
holds one. To say anything else that is new, add a format 2 and keep this one.
"""
