-- Gives the roles their passwords from the environment. It needs psql 15 or later.
\getenv owner OWNER_PASSWORD
\getenv writer WRITER_PASSWORD
\getenv auditor AUDITOR_PASSWORD
ALTER ROLE pitledger_owner PASSWORD :'owner';
ALTER ROLE pitledger_writer PASSWORD :'writer';
ALTER ROLE pitledger_auditor PASSWORD :'auditor';
\getenv compliance COMPLIANCE_PASSWORD
\if :{?compliance}
ALTER ROLE pitledger_compliance PASSWORD :'compliance';
\endif
\getenv analyst ANALYST_PASSWORD
\if :{?analyst}
ALTER ROLE pitledger_analyst PASSWORD :'analyst';
\endif
