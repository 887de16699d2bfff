<?xml version="1.0" encoding="UTF-8"?>
<fc2:EFilingBatchXML TotalAmount="27500" PartyCount="13" ActivityCount="2" xsi:schemaLocation="www.fincen.gov/base https://www.fincen.gov/sites/default/files/schema/base/EFL_CTRXBatchSchema.xsd" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xmlns:fc2="www.fincen.gov/base">
  <fc2:FormTypeCode>CTRX</fc2:FormTypeCode>
  <fc2:Activity SeqNum="105642505">
    <fc2:FilingDateText>20260109</fc2:FilingDateText>
    <fc2:ActivityAssociation SeqNum="105642506">
      <fc2:CorrectsAmendsPriorReportIndicator />
      <fc2:FinCENDirectBackFileIndicator />
      <fc2:InitialReportIndicator>Y</fc2:InitialReportIndicator>
    </fc2:ActivityAssociation>
    <fc2:Party SeqNum="105642507">
      <fc2:ActivityPartyTypeCode>35</fc2:ActivityPartyTypeCode>
      <fc2:EFilingCoverageBeginningDateText>20260105</fc2:EFilingCoverageBeginningDateText>
      <fc2:EFilingCoverageEndDateText>20260105</fc2:EFilingCoverageEndDateText>
      <fc2:PartyName SeqNum="105642508">
        <fc2:PartyNameTypeCode>L</fc2:PartyNameTypeCode>
        <fc2:RawPartyFullName>Demo Casino (simulated)</fc2:RawPartyFullName>
      </fc2:PartyName>
      <fc2:Address SeqNum="105642509">
        <fc2:RawCityText>Nowhere</fc2:RawCityText>
        <fc2:RawCountryCodeText>US</fc2:RawCountryCodeText>
        <fc2:RawStateCodeText>NV</fc2:RawStateCodeText>
        <fc2:RawStreetAddress1Text>1 Imaginary Boulevard</fc2:RawStreetAddress1Text>
        <fc2:RawZIPCode>00000</fc2:RawZIPCode>
      </fc2:Address>
      <fc2:PhoneNumber SeqNum="105642510">
        <fc2:PhoneNumberText>7025550100</fc2:PhoneNumberText>
      </fc2:PhoneNumber>
      <fc2:PartyIdentification SeqNum="105642511">
        <fc2:PartyIdentificationNumberText>000000001</fc2:PartyIdentificationNumberText>
        <fc2:PartyIdentificationTypeCode>4</fc2:PartyIdentificationTypeCode>
      </fc2:PartyIdentification>
      <fc2:PartyIdentification SeqNum="105642512">
        <fc2:PartyIdentificationNumberText>PDEMO000</fc2:PartyIdentificationNumberText>
        <fc2:PartyIdentificationTypeCode>28</fc2:PartyIdentificationTypeCode>
      </fc2:PartyIdentification>
    </fc2:Party>
    <fc2:Party SeqNum="105642513">
      <fc2:ActivityPartyTypeCode>37</fc2:ActivityPartyTypeCode>
      <fc2:EFilingCoverageBeginningDateText>20260105</fc2:EFilingCoverageBeginningDateText>
      <fc2:EFilingCoverageEndDateText>20260105</fc2:EFilingCoverageEndDateText>
      <fc2:PartyName SeqNum="105642514">
        <fc2:PartyNameTypeCode>L</fc2:PartyNameTypeCode>
        <fc2:RawPartyFullName>Compliance Office</fc2:RawPartyFullName>
      </fc2:PartyName>
    </fc2:Party>
    <fc2:Party SeqNum="105642515">
      <fc2:ActivityPartyTypeCode>30</fc2:ActivityPartyTypeCode>
      <fc2:PrimaryRegulatorTypeCode>7</fc2:PrimaryRegulatorTypeCode>
      <fc2:PartyName SeqNum="105642516">
        <fc2:PartyNameTypeCode>L</fc2:PartyNameTypeCode>
        <fc2:RawPartyFullName>Demo Casino (simulated)</fc2:RawPartyFullName>
      </fc2:PartyName>
      <fc2:PartyName SeqNum="105642517">
        <fc2:PartyNameTypeCode>DBA</fc2:PartyNameTypeCode>
        <fc2:RawPartyFullName>The Imaginary</fc2:RawPartyFullName>
      </fc2:PartyName>
      <fc2:Address SeqNum="105642518">
        <fc2:RawCityText>Nowhere</fc2:RawCityText>
        <fc2:RawCountryCodeText>US</fc2:RawCountryCodeText>
        <fc2:RawStateCodeText>NV</fc2:RawStateCodeText>
        <fc2:RawStreetAddress1Text>1 Imaginary Boulevard</fc2:RawStreetAddress1Text>
        <fc2:RawZIPCode>00000</fc2:RawZIPCode>
      </fc2:Address>
      <fc2:PartyIdentification SeqNum="105642519">
        <fc2:PartyIdentificationNumberText>000000001</fc2:PartyIdentificationNumberText>
        <fc2:PartyIdentificationTypeCode>2</fc2:PartyIdentificationTypeCode>
      </fc2:PartyIdentification>
      <fc2:OrganizationClassificationTypeSubtype SeqNum="105642520">
        <fc2:OrganizationSubtypeID>101</fc2:OrganizationSubtypeID>
        <fc2:OrganizationTypeID>1</fc2:OrganizationTypeID>
      </fc2:OrganizationClassificationTypeSubtype>
    </fc2:Party>
    <fc2:Party SeqNum="105642521">
      <fc2:ActivityPartyTypeCode>8</fc2:ActivityPartyTypeCode>
      <fc2:PartyName SeqNum="105642522">
        <fc2:PartyNameTypeCode>L</fc2:PartyNameTypeCode>
        <fc2:RawPartyFullName>Compliance Office</fc2:RawPartyFullName>
      </fc2:PartyName>
      <fc2:PhoneNumber SeqNum="105642523">
        <fc2:PhoneNumberText>7025550100</fc2:PhoneNumberText>
      </fc2:PhoneNumber>
    </fc2:Party>
    <fc2:Party SeqNum="105642524">
      <fc2:ActivityPartyTypeCode>34</fc2:ActivityPartyTypeCode>
      <fc2:IndividualEntityCashInAmountText>15000</fc2:IndividualEntityCashInAmountText>
      <fc2:PrimaryRegulatorTypeCode>7</fc2:PrimaryRegulatorTypeCode>
      <fc2:PartyName SeqNum="105642525">
        <fc2:PartyNameTypeCode>L</fc2:PartyNameTypeCode>
        <fc2:RawPartyFullName>Demo Casino (simulated)</fc2:RawPartyFullName>
      </fc2:PartyName>
      <fc2:PartyName SeqNum="105642526">
        <fc2:PartyNameTypeCode>DBA</fc2:PartyNameTypeCode>
        <fc2:RawPartyFullName>The Imaginary</fc2:RawPartyFullName>
      </fc2:PartyName>
      <fc2:Address SeqNum="105642527">
        <fc2:RawCityText>Nowhere</fc2:RawCityText>
        <fc2:RawCountryCodeText>US</fc2:RawCountryCodeText>
        <fc2:RawStateCodeText>NV</fc2:RawStateCodeText>
        <fc2:RawStreetAddress1Text>1 Imaginary Boulevard</fc2:RawStreetAddress1Text>
        <fc2:RawZIPCode>00000</fc2:RawZIPCode>
      </fc2:Address>
      <fc2:PartyIdentification SeqNum="105642528">
        <fc2:PartyIdentificationNumberText>000000001</fc2:PartyIdentificationNumberText>
        <fc2:PartyIdentificationTypeCode>2</fc2:PartyIdentificationTypeCode>
      </fc2:PartyIdentification>
      <fc2:OrganizationClassificationTypeSubtype SeqNum="105642529">
        <fc2:OrganizationSubtypeID>101</fc2:OrganizationSubtypeID>
        <fc2:OrganizationTypeID>1</fc2:OrganizationTypeID>
      </fc2:OrganizationClassificationTypeSubtype>
    </fc2:Party>
    <fc2:Party SeqNum="105642530">
      <fc2:ActivityPartyTypeCode>17</fc2:ActivityPartyTypeCode>
      <fc2:IndividualBirthDateText>19540101</fc2:IndividualBirthDateText>
      <fc2:IndividualEntityCashInAmountText>15000</fc2:IndividualEntityCashInAmountText>
      <fc2:UnknownGenderIndicator>Y</fc2:UnknownGenderIndicator>
      <fc2:PartyName SeqNum="105642531">
        <fc2:PartyNameTypeCode>L</fc2:PartyNameTypeCode>
        <fc2:RawEntityIndividualLastName>Madeup 4</fc2:RawEntityIndividualLastName>
        <fc2:RawIndividualFirstName>Fictional</fc2:RawIndividualFirstName>
      </fc2:PartyName>
      <fc2:Address SeqNum="105642532">
        <fc2:RawCityText>Nowhere</fc2:RawCityText>
        <fc2:RawCountryCodeText>US</fc2:RawCountryCodeText>
        <fc2:RawStateCodeText>NV</fc2:RawStateCodeText>
        <fc2:RawStreetAddress1Text>4 Imaginary Street</fc2:RawStreetAddress1Text>
        <fc2:RawZIPCode>00000</fc2:RawZIPCode>
      </fc2:Address>
      <fc2:PartyIdentification SeqNum="105642533">
        <fc2:PartyIdentificationNumberText>000000904</fc2:PartyIdentificationNumberText>
        <fc2:PartyIdentificationTypeCode>1</fc2:PartyIdentificationTypeCode>
      </fc2:PartyIdentification>
      <fc2:PartyIdentification SeqNum="105642534">
        <fc2:OtherIssuerCountryText>US</fc2:OtherIssuerCountryText>
        <fc2:OtherIssuerStateText>NV</fc2:OtherIssuerStateText>
        <fc2:PartyIdentificationNumberText>FAKE000004</fc2:PartyIdentificationNumberText>
        <fc2:PartyIdentificationTypeCode>5</fc2:PartyIdentificationTypeCode>
      </fc2:PartyIdentification>
      <fc2:PartyOccupationBusiness SeqNum="105642535">
        <fc2:OccupationBusinessText>Simulated patron</fc2:OccupationBusinessText>
      </fc2:PartyOccupationBusiness>
    </fc2:Party>
    <fc2:Party SeqNum="105642536">
      <fc2:ActivityPartyTypeCode>23</fc2:ActivityPartyTypeCode>
      <fc2:IndividualEntityCashInAmountText>15000</fc2:IndividualEntityCashInAmountText>
      <fc2:PartyAsEntityOrganizationIndicator>Y</fc2:PartyAsEntityOrganizationIndicator>
      <fc2:PartyName SeqNum="105642537">
        <fc2:PartyNameTypeCode>L</fc2:PartyNameTypeCode>
        <fc2:RawEntityIndividualLastName>Madeup Tours Inc</fc2:RawEntityIndividualLastName>
      </fc2:PartyName>
      <fc2:Address SeqNum="105642538">
        <fc2:RawCityText>Nowhere</fc2:RawCityText>
        <fc2:RawCountryCodeText>US</fc2:RawCountryCodeText>
        <fc2:RawStateCodeText>NV</fc2:RawStateCodeText>
        <fc2:RawStreetAddress1Text>2 Imaginary Street</fc2:RawStreetAddress1Text>
        <fc2:RawZIPCode>00000</fc2:RawZIPCode>
      </fc2:Address>
      <fc2:PartyIdentification SeqNum="105642539">
        <fc2:PartyIdentificationNumberText>000000099</fc2:PartyIdentificationNumberText>
        <fc2:PartyIdentificationTypeCode>2</fc2:PartyIdentificationTypeCode>
      </fc2:PartyIdentification>
      <fc2:PartyIdentification SeqNum="105642540">
        <fc2:IdentificationPresentUnknownIndicator>Y</fc2:IdentificationPresentUnknownIndicator>
      </fc2:PartyIdentification>
    </fc2:Party>
    <fc2:CurrencyTransactionActivity SeqNum="105642541">
      <fc2:AggregateTransactionIndicator />
      <fc2:ArmoredCarServiceIndicator />
      <fc2:ATMIndicator />
      <fc2:MailDepositShipmentIndicator />
      <fc2:NightDepositIndicator />
      <fc2:SharedBranchingIndicator />
      <fc2:TotalCashInReceiveAmountText>15000</fc2:TotalCashInReceiveAmountText>
      <fc2:TotalCashOutAmountText />
      <fc2:TransactionDateText>20260105</fc2:TransactionDateText>
      <fc2:CurrencyTransactionActivityDetail SeqNum="105642542">
        <fc2:CurrencyTransactionActivityDetailTypeCode>18</fc2:CurrencyTransactionActivityDetailTypeCode>
        <fc2:DetailTransactionAmountText>15000</fc2:DetailTransactionAmountText>
        <fc2:OtherCurrencyTransactionActivityDetailText />
        <fc2:OtherForeignCurrencyCountryText />
      </fc2:CurrencyTransactionActivityDetail>
    </fc2:CurrencyTransactionActivity>
  </fc2:Activity>
  <fc2:Activity SeqNum="105642543">
    <fc2:FilingDateText>20260109</fc2:FilingDateText>
    <fc2:ActivityAssociation SeqNum="105642544">
      <fc2:CorrectsAmendsPriorReportIndicator />
      <fc2:FinCENDirectBackFileIndicator />
      <fc2:InitialReportIndicator>Y</fc2:InitialReportIndicator>
    </fc2:ActivityAssociation>
    <fc2:Party SeqNum="105642545">
      <fc2:ActivityPartyTypeCode>35</fc2:ActivityPartyTypeCode>
      <fc2:EFilingCoverageBeginningDateText>20260105</fc2:EFilingCoverageBeginningDateText>
      <fc2:EFilingCoverageEndDateText>20260105</fc2:EFilingCoverageEndDateText>
      <fc2:PartyName SeqNum="105642546">
        <fc2:PartyNameTypeCode>L</fc2:PartyNameTypeCode>
        <fc2:RawPartyFullName>Demo Casino (simulated)</fc2:RawPartyFullName>
      </fc2:PartyName>
      <fc2:Address SeqNum="105642547">
        <fc2:RawCityText>Nowhere</fc2:RawCityText>
        <fc2:RawCountryCodeText>US</fc2:RawCountryCodeText>
        <fc2:RawStateCodeText>NV</fc2:RawStateCodeText>
        <fc2:RawStreetAddress1Text>1 Imaginary Boulevard</fc2:RawStreetAddress1Text>
        <fc2:RawZIPCode>00000</fc2:RawZIPCode>
      </fc2:Address>
      <fc2:PhoneNumber SeqNum="105642548">
        <fc2:PhoneNumberText>7025550100</fc2:PhoneNumberText>
      </fc2:PhoneNumber>
      <fc2:PartyIdentification SeqNum="105642549">
        <fc2:PartyIdentificationNumberText>000000001</fc2:PartyIdentificationNumberText>
        <fc2:PartyIdentificationTypeCode>4</fc2:PartyIdentificationTypeCode>
      </fc2:PartyIdentification>
      <fc2:PartyIdentification SeqNum="105642550">
        <fc2:PartyIdentificationNumberText>PDEMO000</fc2:PartyIdentificationNumberText>
        <fc2:PartyIdentificationTypeCode>28</fc2:PartyIdentificationTypeCode>
      </fc2:PartyIdentification>
    </fc2:Party>
    <fc2:Party SeqNum="105642551">
      <fc2:ActivityPartyTypeCode>37</fc2:ActivityPartyTypeCode>
      <fc2:EFilingCoverageBeginningDateText>20260105</fc2:EFilingCoverageBeginningDateText>
      <fc2:EFilingCoverageEndDateText>20260105</fc2:EFilingCoverageEndDateText>
      <fc2:PartyName SeqNum="105642552">
        <fc2:PartyNameTypeCode>L</fc2:PartyNameTypeCode>
        <fc2:RawPartyFullName>Compliance Office</fc2:RawPartyFullName>
      </fc2:PartyName>
    </fc2:Party>
    <fc2:Party SeqNum="105642553">
      <fc2:ActivityPartyTypeCode>30</fc2:ActivityPartyTypeCode>
      <fc2:PrimaryRegulatorTypeCode>7</fc2:PrimaryRegulatorTypeCode>
      <fc2:PartyName SeqNum="105642554">
        <fc2:PartyNameTypeCode>L</fc2:PartyNameTypeCode>
        <fc2:RawPartyFullName>Demo Casino (simulated)</fc2:RawPartyFullName>
      </fc2:PartyName>
      <fc2:PartyName SeqNum="105642555">
        <fc2:PartyNameTypeCode>DBA</fc2:PartyNameTypeCode>
        <fc2:RawPartyFullName>The Imaginary</fc2:RawPartyFullName>
      </fc2:PartyName>
      <fc2:Address SeqNum="105642556">
        <fc2:RawCityText>Nowhere</fc2:RawCityText>
        <fc2:RawCountryCodeText>US</fc2:RawCountryCodeText>
        <fc2:RawStateCodeText>NV</fc2:RawStateCodeText>
        <fc2:RawStreetAddress1Text>1 Imaginary Boulevard</fc2:RawStreetAddress1Text>
        <fc2:RawZIPCode>00000</fc2:RawZIPCode>
      </fc2:Address>
      <fc2:PartyIdentification SeqNum="105642557">
        <fc2:PartyIdentificationNumberText>000000001</fc2:PartyIdentificationNumberText>
        <fc2:PartyIdentificationTypeCode>2</fc2:PartyIdentificationTypeCode>
      </fc2:PartyIdentification>
      <fc2:OrganizationClassificationTypeSubtype SeqNum="105642558">
        <fc2:OrganizationSubtypeID>101</fc2:OrganizationSubtypeID>
        <fc2:OrganizationTypeID>1</fc2:OrganizationTypeID>
      </fc2:OrganizationClassificationTypeSubtype>
    </fc2:Party>
    <fc2:Party SeqNum="105642559">
      <fc2:ActivityPartyTypeCode>8</fc2:ActivityPartyTypeCode>
      <fc2:PartyName SeqNum="105642560">
        <fc2:PartyNameTypeCode>L</fc2:PartyNameTypeCode>
        <fc2:RawPartyFullName>Compliance Office</fc2:RawPartyFullName>
      </fc2:PartyName>
      <fc2:PhoneNumber SeqNum="105642561">
        <fc2:PhoneNumberText>7025550100</fc2:PhoneNumberText>
      </fc2:PhoneNumber>
    </fc2:Party>
    <fc2:Party SeqNum="105642562">
      <fc2:ActivityPartyTypeCode>34</fc2:ActivityPartyTypeCode>
      <fc2:IndividualEntityCashInAmountText>12500</fc2:IndividualEntityCashInAmountText>
      <fc2:PrimaryRegulatorTypeCode>7</fc2:PrimaryRegulatorTypeCode>
      <fc2:PartyName SeqNum="105642563">
        <fc2:PartyNameTypeCode>L</fc2:PartyNameTypeCode>
        <fc2:RawPartyFullName>Demo Casino (simulated)</fc2:RawPartyFullName>
      </fc2:PartyName>
      <fc2:PartyName SeqNum="105642564">
        <fc2:PartyNameTypeCode>DBA</fc2:PartyNameTypeCode>
        <fc2:RawPartyFullName>The Imaginary</fc2:RawPartyFullName>
      </fc2:PartyName>
      <fc2:Address SeqNum="105642565">
        <fc2:RawCityText>Nowhere</fc2:RawCityText>
        <fc2:RawCountryCodeText>US</fc2:RawCountryCodeText>
        <fc2:RawStateCodeText>NV</fc2:RawStateCodeText>
        <fc2:RawStreetAddress1Text>1 Imaginary Boulevard</fc2:RawStreetAddress1Text>
        <fc2:RawZIPCode>00000</fc2:RawZIPCode>
      </fc2:Address>
      <fc2:PartyIdentification SeqNum="105642566">
        <fc2:PartyIdentificationNumberText>000000001</fc2:PartyIdentificationNumberText>
        <fc2:PartyIdentificationTypeCode>2</fc2:PartyIdentificationTypeCode>
      </fc2:PartyIdentification>
      <fc2:OrganizationClassificationTypeSubtype SeqNum="105642567">
        <fc2:OrganizationSubtypeID>101</fc2:OrganizationSubtypeID>
        <fc2:OrganizationTypeID>1</fc2:OrganizationTypeID>
      </fc2:OrganizationClassificationTypeSubtype>
    </fc2:Party>
    <fc2:Party SeqNum="105642568">
      <fc2:ActivityPartyTypeCode>50</fc2:ActivityPartyTypeCode>
      <fc2:BirthDateUnknownIndicator>Y</fc2:BirthDateUnknownIndicator>
      <fc2:IndividualEntityCashInAmountText>12500</fc2:IndividualEntityCashInAmountText>
      <fc2:UnknownGenderIndicator>Y</fc2:UnknownGenderIndicator>
      <fc2:PartyName SeqNum="105642569">
        <fc2:EntityLastNameUnknownIndicator>Y</fc2:EntityLastNameUnknownIndicator>
        <fc2:FirstNameUnknownIndicator>Y</fc2:FirstNameUnknownIndicator>
        <fc2:PartyNameTypeCode>L</fc2:PartyNameTypeCode>
      </fc2:PartyName>
      <fc2:Address SeqNum="105642570">
        <fc2:CityUnknownIndicator>Y</fc2:CityUnknownIndicator>
        <fc2:CountryCodeUnknownIndicator>Y</fc2:CountryCodeUnknownIndicator>
        <fc2:StateCodeUnknownIndicator>Y</fc2:StateCodeUnknownIndicator>
        <fc2:StreetAddressUnknownIndicator>Y</fc2:StreetAddressUnknownIndicator>
        <fc2:ZIPCodeUnknownIndicator>Y</fc2:ZIPCodeUnknownIndicator>
      </fc2:Address>
      <fc2:PartyIdentification SeqNum="105642571">
        <fc2:TINUnknownIndicator>Y</fc2:TINUnknownIndicator>
      </fc2:PartyIdentification>
      <fc2:PartyIdentification SeqNum="105642572">
        <fc2:IdentificationPresentUnknownIndicator>Y</fc2:IdentificationPresentUnknownIndicator>
      </fc2:PartyIdentification>
    </fc2:Party>
    <fc2:CurrencyTransactionActivity SeqNum="105642573">
      <fc2:AggregateTransactionIndicator />
      <fc2:ArmoredCarServiceIndicator />
      <fc2:ATMIndicator />
      <fc2:MailDepositShipmentIndicator />
      <fc2:NightDepositIndicator />
      <fc2:SharedBranchingIndicator />
      <fc2:TotalCashInReceiveAmountText>12500</fc2:TotalCashInReceiveAmountText>
      <fc2:TotalCashOutAmountText />
      <fc2:TransactionDateText>20260105</fc2:TransactionDateText>
      <fc2:CurrencyTransactionActivityDetail SeqNum="105642574">
        <fc2:CurrencyTransactionActivityDetailTypeCode>18</fc2:CurrencyTransactionActivityDetailTypeCode>
        <fc2:DetailTransactionAmountText>12500</fc2:DetailTransactionAmountText>
        <fc2:OtherCurrencyTransactionActivityDetailText />
        <fc2:OtherForeignCurrencyCountryText />
      </fc2:CurrencyTransactionActivityDetail>
    </fc2:CurrencyTransactionActivity>
  </fc2:Activity>
</fc2:EFilingBatchXML>
