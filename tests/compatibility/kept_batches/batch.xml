<?xml version="1.0" encoding="UTF-8"?>
<fc2:EFilingBatchXML TotalAmount="27500" PartyCount="13" ActivityCount="2" xsi:schemaLocation="www.fincen.gov/base https://www.fincen.gov/sites/default/files/schema/base/EFL_CTRXBatchSchema.xsd" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xmlns:fc2="www.fincen.gov/base">
  <fc2:FormTypeCode>CTRX</fc2:FormTypeCode>
  <fc2:Activity SeqNum="356387352">
    <fc2:FilingDateText>20260109</fc2:FilingDateText>
    <fc2:ActivityAssociation SeqNum="356387353">
      <fc2:CorrectsAmendsPriorReportIndicator />
      <fc2:FinCENDirectBackFileIndicator />
      <fc2:InitialReportIndicator>Y</fc2:InitialReportIndicator>
    </fc2:ActivityAssociation>
    <fc2:Party SeqNum="356387354">
      <fc2:ActivityPartyTypeCode>35</fc2:ActivityPartyTypeCode>
      <fc2:EFilingCoverageBeginningDateText>20260105</fc2:EFilingCoverageBeginningDateText>
      <fc2:EFilingCoverageEndDateText>20260105</fc2:EFilingCoverageEndDateText>
      <fc2:PartyName SeqNum="356387355">
        <fc2:PartyNameTypeCode>L</fc2:PartyNameTypeCode>
        <fc2:RawPartyFullName>Demo Casino (simulated)</fc2:RawPartyFullName>
      </fc2:PartyName>
      <fc2:Address SeqNum="356387356">
        <fc2:RawCityText>Nowhere</fc2:RawCityText>
        <fc2:RawCountryCodeText>US</fc2:RawCountryCodeText>
        <fc2:RawStateCodeText>NV</fc2:RawStateCodeText>
        <fc2:RawStreetAddress1Text>1 Imaginary Boulevard</fc2:RawStreetAddress1Text>
        <fc2:RawZIPCode>00000</fc2:RawZIPCode>
      </fc2:Address>
      <fc2:PhoneNumber SeqNum="356387357">
        <fc2:PhoneNumberText>7025550100</fc2:PhoneNumberText>
      </fc2:PhoneNumber>
      <fc2:PartyIdentification SeqNum="356387358">
        <fc2:PartyIdentificationNumberText>000000001</fc2:PartyIdentificationNumberText>
        <fc2:PartyIdentificationTypeCode>4</fc2:PartyIdentificationTypeCode>
      </fc2:PartyIdentification>
      <fc2:PartyIdentification SeqNum="356387359">
        <fc2:PartyIdentificationNumberText>PDEMO000</fc2:PartyIdentificationNumberText>
        <fc2:PartyIdentificationTypeCode>28</fc2:PartyIdentificationTypeCode>
      </fc2:PartyIdentification>
    </fc2:Party>
    <fc2:Party SeqNum="356387360">
      <fc2:ActivityPartyTypeCode>37</fc2:ActivityPartyTypeCode>
      <fc2:EFilingCoverageBeginningDateText>20260105</fc2:EFilingCoverageBeginningDateText>
      <fc2:EFilingCoverageEndDateText>20260105</fc2:EFilingCoverageEndDateText>
      <fc2:PartyName SeqNum="356387361">
        <fc2:PartyNameTypeCode>L</fc2:PartyNameTypeCode>
        <fc2:RawPartyFullName>Compliance Office</fc2:RawPartyFullName>
      </fc2:PartyName>
    </fc2:Party>
    <fc2:Party SeqNum="356387362">
      <fc2:ActivityPartyTypeCode>30</fc2:ActivityPartyTypeCode>
      <fc2:PrimaryRegulatorTypeCode>7</fc2:PrimaryRegulatorTypeCode>
      <fc2:PartyName SeqNum="356387363">
        <fc2:PartyNameTypeCode>L</fc2:PartyNameTypeCode>
        <fc2:RawPartyFullName>Demo Casino (simulated)</fc2:RawPartyFullName>
      </fc2:PartyName>
      <fc2:PartyName SeqNum="356387364">
        <fc2:PartyNameTypeCode>DBA</fc2:PartyNameTypeCode>
        <fc2:RawPartyFullName>The Imaginary</fc2:RawPartyFullName>
      </fc2:PartyName>
      <fc2:Address SeqNum="356387365">
        <fc2:RawCityText>Nowhere</fc2:RawCityText>
        <fc2:RawCountryCodeText>US</fc2:RawCountryCodeText>
        <fc2:RawStateCodeText>NV</fc2:RawStateCodeText>
        <fc2:RawStreetAddress1Text>1 Imaginary Boulevard</fc2:RawStreetAddress1Text>
        <fc2:RawZIPCode>00000</fc2:RawZIPCode>
      </fc2:Address>
      <fc2:PartyIdentification SeqNum="356387366">
        <fc2:PartyIdentificationNumberText>000000001</fc2:PartyIdentificationNumberText>
        <fc2:PartyIdentificationTypeCode>2</fc2:PartyIdentificationTypeCode>
      </fc2:PartyIdentification>
      <fc2:OrganizationClassificationTypeSubtype SeqNum="356387367">
        <fc2:OrganizationSubtypeID>101</fc2:OrganizationSubtypeID>
        <fc2:OrganizationTypeID>1</fc2:OrganizationTypeID>
      </fc2:OrganizationClassificationTypeSubtype>
    </fc2:Party>
    <fc2:Party SeqNum="356387368">
      <fc2:ActivityPartyTypeCode>8</fc2:ActivityPartyTypeCode>
      <fc2:PartyName SeqNum="356387369">
        <fc2:PartyNameTypeCode>L</fc2:PartyNameTypeCode>
        <fc2:RawPartyFullName>Compliance Office</fc2:RawPartyFullName>
      </fc2:PartyName>
      <fc2:PhoneNumber SeqNum="356387370">
        <fc2:PhoneNumberText>7025550100</fc2:PhoneNumberText>
      </fc2:PhoneNumber>
    </fc2:Party>
    <fc2:Party SeqNum="356387371">
      <fc2:ActivityPartyTypeCode>34</fc2:ActivityPartyTypeCode>
      <fc2:IndividualEntityCashInAmountText>15000</fc2:IndividualEntityCashInAmountText>
      <fc2:PrimaryRegulatorTypeCode>7</fc2:PrimaryRegulatorTypeCode>
      <fc2:PartyName SeqNum="356387372">
        <fc2:PartyNameTypeCode>L</fc2:PartyNameTypeCode>
        <fc2:RawPartyFullName>Demo Casino (simulated)</fc2:RawPartyFullName>
      </fc2:PartyName>
      <fc2:PartyName SeqNum="356387373">
        <fc2:PartyNameTypeCode>DBA</fc2:PartyNameTypeCode>
        <fc2:RawPartyFullName>The Imaginary</fc2:RawPartyFullName>
      </fc2:PartyName>
      <fc2:Address SeqNum="356387374">
        <fc2:RawCityText>Nowhere</fc2:RawCityText>
        <fc2:RawCountryCodeText>US</fc2:RawCountryCodeText>
        <fc2:RawStateCodeText>NV</fc2:RawStateCodeText>
        <fc2:RawStreetAddress1Text>1 Imaginary Boulevard</fc2:RawStreetAddress1Text>
        <fc2:RawZIPCode>00000</fc2:RawZIPCode>
      </fc2:Address>
      <fc2:PartyIdentification SeqNum="356387375">
        <fc2:PartyIdentificationNumberText>000000001</fc2:PartyIdentificationNumberText>
        <fc2:PartyIdentificationTypeCode>2</fc2:PartyIdentificationTypeCode>
      </fc2:PartyIdentification>
      <fc2:OrganizationClassificationTypeSubtype SeqNum="356387376">
        <fc2:OrganizationSubtypeID>101</fc2:OrganizationSubtypeID>
        <fc2:OrganizationTypeID>1</fc2:OrganizationTypeID>
      </fc2:OrganizationClassificationTypeSubtype>
    </fc2:Party>
    <fc2:Party SeqNum="356387377">
      <fc2:ActivityPartyTypeCode>17</fc2:ActivityPartyTypeCode>
      <fc2:IndividualBirthDateText>19540101</fc2:IndividualBirthDateText>
      <fc2:IndividualEntityCashInAmountText>15000</fc2:IndividualEntityCashInAmountText>
      <fc2:UnknownGenderIndicator>Y</fc2:UnknownGenderIndicator>
      <fc2:PartyName SeqNum="356387378">
        <fc2:PartyNameTypeCode>L</fc2:PartyNameTypeCode>
        <fc2:RawEntityIndividualLastName>Madeup 4</fc2:RawEntityIndividualLastName>
        <fc2:RawIndividualFirstName>Fictional</fc2:RawIndividualFirstName>
      </fc2:PartyName>
      <fc2:Address SeqNum="356387379">
        <fc2:RawCityText>Nowhere</fc2:RawCityText>
        <fc2:RawCountryCodeText>US</fc2:RawCountryCodeText>
        <fc2:RawStateCodeText>NV</fc2:RawStateCodeText>
        <fc2:RawStreetAddress1Text>4 Imaginary Street</fc2:RawStreetAddress1Text>
        <fc2:RawZIPCode>00000</fc2:RawZIPCode>
      </fc2:Address>
      <fc2:PartyIdentification SeqNum="356387380">
        <fc2:PartyIdentificationNumberText>000000904</fc2:PartyIdentificationNumberText>
        <fc2:PartyIdentificationTypeCode>1</fc2:PartyIdentificationTypeCode>
      </fc2:PartyIdentification>
      <fc2:PartyIdentification SeqNum="356387381">
        <fc2:OtherIssuerCountryText>US</fc2:OtherIssuerCountryText>
        <fc2:OtherIssuerStateText>NV</fc2:OtherIssuerStateText>
        <fc2:PartyIdentificationNumberText>FAKE000004</fc2:PartyIdentificationNumberText>
        <fc2:PartyIdentificationTypeCode>5</fc2:PartyIdentificationTypeCode>
      </fc2:PartyIdentification>
      <fc2:PartyOccupationBusiness SeqNum="356387382">
        <fc2:OccupationBusinessText>Simulated patron</fc2:OccupationBusinessText>
      </fc2:PartyOccupationBusiness>
    </fc2:Party>
    <fc2:Party SeqNum="356387383">
      <fc2:ActivityPartyTypeCode>23</fc2:ActivityPartyTypeCode>
      <fc2:IndividualEntityCashInAmountText>15000</fc2:IndividualEntityCashInAmountText>
      <fc2:PartyAsEntityOrganizationIndicator>Y</fc2:PartyAsEntityOrganizationIndicator>
      <fc2:PartyName SeqNum="356387384">
        <fc2:PartyNameTypeCode>L</fc2:PartyNameTypeCode>
        <fc2:RawEntityIndividualLastName>Madeup Tours Inc</fc2:RawEntityIndividualLastName>
      </fc2:PartyName>
      <fc2:Address SeqNum="356387385">
        <fc2:RawCityText>Nowhere</fc2:RawCityText>
        <fc2:RawCountryCodeText>US</fc2:RawCountryCodeText>
        <fc2:RawStateCodeText>NV</fc2:RawStateCodeText>
        <fc2:RawStreetAddress1Text>2 Imaginary Street</fc2:RawStreetAddress1Text>
        <fc2:RawZIPCode>00000</fc2:RawZIPCode>
      </fc2:Address>
      <fc2:PartyIdentification SeqNum="356387386">
        <fc2:PartyIdentificationNumberText>000000099</fc2:PartyIdentificationNumberText>
        <fc2:PartyIdentificationTypeCode>2</fc2:PartyIdentificationTypeCode>
      </fc2:PartyIdentification>
      <fc2:PartyIdentification SeqNum="356387387">
        <fc2:IdentificationPresentUnknownIndicator>Y</fc2:IdentificationPresentUnknownIndicator>
      </fc2:PartyIdentification>
    </fc2:Party>
    <fc2:CurrencyTransactionActivity SeqNum="356387388">
      <fc2:AggregateTransactionIndicator />
      <fc2:ArmoredCarServiceIndicator />
      <fc2:ATMIndicator />
      <fc2:MailDepositShipmentIndicator />
      <fc2:NightDepositIndicator />
      <fc2:SharedBranchingIndicator />
      <fc2:TotalCashInReceiveAmountText>15000</fc2:TotalCashInReceiveAmountText>
      <fc2:TotalCashOutAmountText />
      <fc2:TransactionDateText>20260105</fc2:TransactionDateText>
      <fc2:CurrencyTransactionActivityDetail SeqNum="356387389">
        <fc2:CurrencyTransactionActivityDetailTypeCode>18</fc2:CurrencyTransactionActivityDetailTypeCode>
        <fc2:DetailTransactionAmountText>15000</fc2:DetailTransactionAmountText>
        <fc2:OtherCurrencyTransactionActivityDetailText />
        <fc2:OtherForeignCurrencyCountryText />
      </fc2:CurrencyTransactionActivityDetail>
    </fc2:CurrencyTransactionActivity>
  </fc2:Activity>
  <fc2:Activity SeqNum="356387390">
    <fc2:FilingDateText>20260109</fc2:FilingDateText>
    <fc2:ActivityAssociation SeqNum="356387391">
      <fc2:CorrectsAmendsPriorReportIndicator />
      <fc2:FinCENDirectBackFileIndicator />
      <fc2:InitialReportIndicator>Y</fc2:InitialReportIndicator>
    </fc2:ActivityAssociation>
    <fc2:Party SeqNum="356387392">
      <fc2:ActivityPartyTypeCode>35</fc2:ActivityPartyTypeCode>
      <fc2:EFilingCoverageBeginningDateText>20260105</fc2:EFilingCoverageBeginningDateText>
      <fc2:EFilingCoverageEndDateText>20260105</fc2:EFilingCoverageEndDateText>
      <fc2:PartyName SeqNum="356387393">
        <fc2:PartyNameTypeCode>L</fc2:PartyNameTypeCode>
        <fc2:RawPartyFullName>Demo Casino (simulated)</fc2:RawPartyFullName>
      </fc2:PartyName>
      <fc2:Address SeqNum="356387394">
        <fc2:RawCityText>Nowhere</fc2:RawCityText>
        <fc2:RawCountryCodeText>US</fc2:RawCountryCodeText>
        <fc2:RawStateCodeText>NV</fc2:RawStateCodeText>
        <fc2:RawStreetAddress1Text>1 Imaginary Boulevard</fc2:RawStreetAddress1Text>
        <fc2:RawZIPCode>00000</fc2:RawZIPCode>
      </fc2:Address>
      <fc2:PhoneNumber SeqNum="356387395">
        <fc2:PhoneNumberText>7025550100</fc2:PhoneNumberText>
      </fc2:PhoneNumber>
      <fc2:PartyIdentification SeqNum="356387396">
        <fc2:PartyIdentificationNumberText>000000001</fc2:PartyIdentificationNumberText>
        <fc2:PartyIdentificationTypeCode>4</fc2:PartyIdentificationTypeCode>
      </fc2:PartyIdentification>
      <fc2:PartyIdentification SeqNum="356387397">
        <fc2:PartyIdentificationNumberText>PDEMO000</fc2:PartyIdentificationNumberText>
        <fc2:PartyIdentificationTypeCode>28</fc2:PartyIdentificationTypeCode>
      </fc2:PartyIdentification>
    </fc2:Party>
    <fc2:Party SeqNum="356387398">
      <fc2:ActivityPartyTypeCode>37</fc2:ActivityPartyTypeCode>
      <fc2:EFilingCoverageBeginningDateText>20260105</fc2:EFilingCoverageBeginningDateText>
      <fc2:EFilingCoverageEndDateText>20260105</fc2:EFilingCoverageEndDateText>
      <fc2:PartyName SeqNum="356387399">
        <fc2:PartyNameTypeCode>L</fc2:PartyNameTypeCode>
        <fc2:RawPartyFullName>Compliance Office</fc2:RawPartyFullName>
      </fc2:PartyName>
    </fc2:Party>
    <fc2:Party SeqNum="356387400">
      <fc2:ActivityPartyTypeCode>30</fc2:ActivityPartyTypeCode>
      <fc2:PrimaryRegulatorTypeCode>7</fc2:PrimaryRegulatorTypeCode>
      <fc2:PartyName SeqNum="356387401">
        <fc2:PartyNameTypeCode>L</fc2:PartyNameTypeCode>
        <fc2:RawPartyFullName>Demo Casino (simulated)</fc2:RawPartyFullName>
      </fc2:PartyName>
      <fc2:PartyName SeqNum="356387402">
        <fc2:PartyNameTypeCode>DBA</fc2:PartyNameTypeCode>
        <fc2:RawPartyFullName>The Imaginary</fc2:RawPartyFullName>
      </fc2:PartyName>
      <fc2:Address SeqNum="356387403">
        <fc2:RawCityText>Nowhere</fc2:RawCityText>
        <fc2:RawCountryCodeText>US</fc2:RawCountryCodeText>
        <fc2:RawStateCodeText>NV</fc2:RawStateCodeText>
        <fc2:RawStreetAddress1Text>1 Imaginary Boulevard</fc2:RawStreetAddress1Text>
        <fc2:RawZIPCode>00000</fc2:RawZIPCode>
      </fc2:Address>
      <fc2:PartyIdentification SeqNum="356387404">
        <fc2:PartyIdentificationNumberText>000000001</fc2:PartyIdentificationNumberText>
        <fc2:PartyIdentificationTypeCode>2</fc2:PartyIdentificationTypeCode>
      </fc2:PartyIdentification>
      <fc2:OrganizationClassificationTypeSubtype SeqNum="356387405">
        <fc2:OrganizationSubtypeID>101</fc2:OrganizationSubtypeID>
        <fc2:OrganizationTypeID>1</fc2:OrganizationTypeID>
      </fc2:OrganizationClassificationTypeSubtype>
    </fc2:Party>
    <fc2:Party SeqNum="356387406">
      <fc2:ActivityPartyTypeCode>8</fc2:ActivityPartyTypeCode>
      <fc2:PartyName SeqNum="356387407">
        <fc2:PartyNameTypeCode>L</fc2:PartyNameTypeCode>
        <fc2:RawPartyFullName>Compliance Office</fc2:RawPartyFullName>
      </fc2:PartyName>
      <fc2:PhoneNumber SeqNum="356387408">
        <fc2:PhoneNumberText>7025550100</fc2:PhoneNumberText>
      </fc2:PhoneNumber>
    </fc2:Party>
    <fc2:Party SeqNum="356387409">
      <fc2:ActivityPartyTypeCode>34</fc2:ActivityPartyTypeCode>
      <fc2:IndividualEntityCashInAmountText>12500</fc2:IndividualEntityCashInAmountText>
      <fc2:PrimaryRegulatorTypeCode>7</fc2:PrimaryRegulatorTypeCode>
      <fc2:PartyName SeqNum="356387410">
        <fc2:PartyNameTypeCode>L</fc2:PartyNameTypeCode>
        <fc2:RawPartyFullName>Demo Casino (simulated)</fc2:RawPartyFullName>
      </fc2:PartyName>
      <fc2:PartyName SeqNum="356387411">
        <fc2:PartyNameTypeCode>DBA</fc2:PartyNameTypeCode>
        <fc2:RawPartyFullName>The Imaginary</fc2:RawPartyFullName>
      </fc2:PartyName>
      <fc2:Address SeqNum="356387412">
        <fc2:RawCityText>Nowhere</fc2:RawCityText>
        <fc2:RawCountryCodeText>US</fc2:RawCountryCodeText>
        <fc2:RawStateCodeText>NV</fc2:RawStateCodeText>
        <fc2:RawStreetAddress1Text>1 Imaginary Boulevard</fc2:RawStreetAddress1Text>
        <fc2:RawZIPCode>00000</fc2:RawZIPCode>
      </fc2:Address>
      <fc2:PartyIdentification SeqNum="356387413">
        <fc2:PartyIdentificationNumberText>000000001</fc2:PartyIdentificationNumberText>
        <fc2:PartyIdentificationTypeCode>2</fc2:PartyIdentificationTypeCode>
      </fc2:PartyIdentification>
      <fc2:OrganizationClassificationTypeSubtype SeqNum="356387414">
        <fc2:OrganizationSubtypeID>101</fc2:OrganizationSubtypeID>
        <fc2:OrganizationTypeID>1</fc2:OrganizationTypeID>
      </fc2:OrganizationClassificationTypeSubtype>
    </fc2:Party>
    <fc2:Party SeqNum="356387415">
      <fc2:ActivityPartyTypeCode>50</fc2:ActivityPartyTypeCode>
      <fc2:BirthDateUnknownIndicator>Y</fc2:BirthDateUnknownIndicator>
      <fc2:IndividualEntityCashInAmountText>12500</fc2:IndividualEntityCashInAmountText>
      <fc2:UnknownGenderIndicator>Y</fc2:UnknownGenderIndicator>
      <fc2:PartyName SeqNum="356387416">
        <fc2:EntityLastNameUnknownIndicator>Y</fc2:EntityLastNameUnknownIndicator>
        <fc2:FirstNameUnknownIndicator>Y</fc2:FirstNameUnknownIndicator>
        <fc2:PartyNameTypeCode>L</fc2:PartyNameTypeCode>
      </fc2:PartyName>
      <fc2:Address SeqNum="356387417">
        <fc2:CityUnknownIndicator>Y</fc2:CityUnknownIndicator>
        <fc2:CountryCodeUnknownIndicator>Y</fc2:CountryCodeUnknownIndicator>
        <fc2:StateCodeUnknownIndicator>Y</fc2:StateCodeUnknownIndicator>
        <fc2:StreetAddressUnknownIndicator>Y</fc2:StreetAddressUnknownIndicator>
        <fc2:ZIPCodeUnknownIndicator>Y</fc2:ZIPCodeUnknownIndicator>
      </fc2:Address>
      <fc2:PartyIdentification SeqNum="356387418">
        <fc2:TINUnknownIndicator>Y</fc2:TINUnknownIndicator>
      </fc2:PartyIdentification>
      <fc2:PartyIdentification SeqNum="356387419">
        <fc2:IdentificationPresentUnknownIndicator>Y</fc2:IdentificationPresentUnknownIndicator>
      </fc2:PartyIdentification>
    </fc2:Party>
    <fc2:CurrencyTransactionActivity SeqNum="356387420">
      <fc2:AggregateTransactionIndicator />
      <fc2:ArmoredCarServiceIndicator />
      <fc2:ATMIndicator />
      <fc2:MailDepositShipmentIndicator />
      <fc2:NightDepositIndicator />
      <fc2:SharedBranchingIndicator />
      <fc2:TotalCashInReceiveAmountText>12500</fc2:TotalCashInReceiveAmountText>
      <fc2:TotalCashOutAmountText />
      <fc2:TransactionDateText>20260105</fc2:TransactionDateText>
      <fc2:CurrencyTransactionActivityDetail SeqNum="356387421">
        <fc2:CurrencyTransactionActivityDetailTypeCode>18</fc2:CurrencyTransactionActivityDetailTypeCode>
        <fc2:DetailTransactionAmountText>12500</fc2:DetailTransactionAmountText>
        <fc2:OtherCurrencyTransactionActivityDetailText />
        <fc2:OtherForeignCurrencyCountryText />
      </fc2:CurrencyTransactionActivityDetail>
    </fc2:CurrencyTransactionActivity>
  </fc2:Activity>
</fc2:EFilingBatchXML>
