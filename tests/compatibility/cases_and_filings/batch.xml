<?xml version="1.0" encoding="UTF-8"?>
<fc2:EFilingBatchXML TotalAmount="12000" PartyCount="6" ActivityCount="1" xsi:schemaLocation="www.fincen.gov/base https://www.fincen.gov/sites/default/files/schema/base/EFL_CTRXBatchSchema.xsd" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xmlns:fc2="www.fincen.gov/base">
  <fc2:FormTypeCode>CTRX</fc2:FormTypeCode>
  <fc2:Activity SeqNum="1">
    <fc2:EFilingPriorDocumentNumber>31000000000001</fc2:EFilingPriorDocumentNumber>
    <fc2:FilingDateText>20260110</fc2:FilingDateText>
    <fc2:ActivityAssociation SeqNum="2">
      <fc2:CorrectsAmendsPriorReportIndicator>Y</fc2:CorrectsAmendsPriorReportIndicator>
      <fc2:FinCENDirectBackFileIndicator />
      <fc2:InitialReportIndicator />
    </fc2:ActivityAssociation>
    <fc2:Party SeqNum="3">
      <fc2:ActivityPartyTypeCode>35</fc2:ActivityPartyTypeCode>
      <fc2:EFilingCoverageBeginningDateText>20260105</fc2:EFilingCoverageBeginningDateText>
      <fc2:EFilingCoverageEndDateText>20260105</fc2:EFilingCoverageEndDateText>
      <fc2:PartyName SeqNum="4">
        <fc2:PartyNameTypeCode>L</fc2:PartyNameTypeCode>
        <fc2:RawPartyFullName>Demo Casino (simulated)</fc2:RawPartyFullName>
      </fc2:PartyName>
      <fc2:Address SeqNum="5">
        <fc2:RawCityText>Nowhere</fc2:RawCityText>
        <fc2:RawCountryCodeText>US</fc2:RawCountryCodeText>
        <fc2:RawStateCodeText>NV</fc2:RawStateCodeText>
        <fc2:RawStreetAddress1Text>1 Imaginary Boulevard</fc2:RawStreetAddress1Text>
        <fc2:RawZIPCode>00000</fc2:RawZIPCode>
      </fc2:Address>
      <fc2:PhoneNumber SeqNum="6">
        <fc2:PhoneNumberText>7025550100</fc2:PhoneNumberText>
      </fc2:PhoneNumber>
      <fc2:PartyIdentification SeqNum="7">
        <fc2:PartyIdentificationNumberText>000000001</fc2:PartyIdentificationNumberText>
        <fc2:PartyIdentificationTypeCode>4</fc2:PartyIdentificationTypeCode>
      </fc2:PartyIdentification>
      <fc2:PartyIdentification SeqNum="8">
        <fc2:PartyIdentificationNumberText>PDEMO000</fc2:PartyIdentificationNumberText>
        <fc2:PartyIdentificationTypeCode>28</fc2:PartyIdentificationTypeCode>
      </fc2:PartyIdentification>
    </fc2:Party>
    <fc2:Party SeqNum="9">
      <fc2:ActivityPartyTypeCode>37</fc2:ActivityPartyTypeCode>
      <fc2:EFilingCoverageBeginningDateText>20260105</fc2:EFilingCoverageBeginningDateText>
      <fc2:EFilingCoverageEndDateText>20260105</fc2:EFilingCoverageEndDateText>
      <fc2:PartyName SeqNum="10">
        <fc2:PartyNameTypeCode>L</fc2:PartyNameTypeCode>
        <fc2:RawPartyFullName>Compliance Office</fc2:RawPartyFullName>
      </fc2:PartyName>
    </fc2:Party>
    <fc2:Party SeqNum="11">
      <fc2:ActivityPartyTypeCode>30</fc2:ActivityPartyTypeCode>
      <fc2:PrimaryRegulatorTypeCode>7</fc2:PrimaryRegulatorTypeCode>
      <fc2:PartyName SeqNum="12">
        <fc2:PartyNameTypeCode>L</fc2:PartyNameTypeCode>
        <fc2:RawPartyFullName>Demo Casino (simulated)</fc2:RawPartyFullName>
      </fc2:PartyName>
      <fc2:Address SeqNum="13">
        <fc2:RawCityText>Nowhere</fc2:RawCityText>
        <fc2:RawCountryCodeText>US</fc2:RawCountryCodeText>
        <fc2:RawStateCodeText>NV</fc2:RawStateCodeText>
        <fc2:RawStreetAddress1Text>1 Imaginary Boulevard</fc2:RawStreetAddress1Text>
        <fc2:RawZIPCode>00000</fc2:RawZIPCode>
      </fc2:Address>
      <fc2:PartyIdentification SeqNum="14">
        <fc2:PartyIdentificationNumberText>000000001</fc2:PartyIdentificationNumberText>
        <fc2:PartyIdentificationTypeCode>2</fc2:PartyIdentificationTypeCode>
      </fc2:PartyIdentification>
      <fc2:OrganizationClassificationTypeSubtype SeqNum="15">
        <fc2:OrganizationSubtypeID>101</fc2:OrganizationSubtypeID>
        <fc2:OrganizationTypeID>1</fc2:OrganizationTypeID>
      </fc2:OrganizationClassificationTypeSubtype>
    </fc2:Party>
    <fc2:Party SeqNum="16">
      <fc2:ActivityPartyTypeCode>8</fc2:ActivityPartyTypeCode>
      <fc2:PartyName SeqNum="17">
        <fc2:PartyNameTypeCode>L</fc2:PartyNameTypeCode>
        <fc2:RawPartyFullName>Compliance Office</fc2:RawPartyFullName>
      </fc2:PartyName>
      <fc2:PhoneNumber SeqNum="18">
        <fc2:PhoneNumberText>7025550100</fc2:PhoneNumberText>
      </fc2:PhoneNumber>
    </fc2:Party>
    <fc2:Party SeqNum="19">
      <fc2:ActivityPartyTypeCode>34</fc2:ActivityPartyTypeCode>
      <fc2:IndividualEntityCashInAmountText>12000</fc2:IndividualEntityCashInAmountText>
      <fc2:PrimaryRegulatorTypeCode>7</fc2:PrimaryRegulatorTypeCode>
      <fc2:PartyName SeqNum="20">
        <fc2:PartyNameTypeCode>L</fc2:PartyNameTypeCode>
        <fc2:RawPartyFullName>Demo Casino (simulated)</fc2:RawPartyFullName>
      </fc2:PartyName>
      <fc2:Address SeqNum="21">
        <fc2:RawCityText>Nowhere</fc2:RawCityText>
        <fc2:RawCountryCodeText>US</fc2:RawCountryCodeText>
        <fc2:RawStateCodeText>NV</fc2:RawStateCodeText>
        <fc2:RawStreetAddress1Text>1 Imaginary Boulevard</fc2:RawStreetAddress1Text>
        <fc2:RawZIPCode>00000</fc2:RawZIPCode>
      </fc2:Address>
      <fc2:PartyIdentification SeqNum="22">
        <fc2:PartyIdentificationNumberText>000000001</fc2:PartyIdentificationNumberText>
        <fc2:PartyIdentificationTypeCode>2</fc2:PartyIdentificationTypeCode>
      </fc2:PartyIdentification>
      <fc2:OrganizationClassificationTypeSubtype SeqNum="23">
        <fc2:OrganizationSubtypeID>101</fc2:OrganizationSubtypeID>
        <fc2:OrganizationTypeID>1</fc2:OrganizationTypeID>
      </fc2:OrganizationClassificationTypeSubtype>
    </fc2:Party>
    <fc2:Party SeqNum="24">
      <fc2:ActivityPartyTypeCode>50</fc2:ActivityPartyTypeCode>
      <fc2:IndividualBirthDateText>19510101</fc2:IndividualBirthDateText>
      <fc2:IndividualEntityCashInAmountText>12000</fc2:IndividualEntityCashInAmountText>
      <fc2:UnknownGenderIndicator>Y</fc2:UnknownGenderIndicator>
      <fc2:PartyName SeqNum="25">
        <fc2:PartyNameTypeCode>L</fc2:PartyNameTypeCode>
        <fc2:RawEntityIndividualLastName>Madeup 1</fc2:RawEntityIndividualLastName>
        <fc2:RawIndividualFirstName>Fictional</fc2:RawIndividualFirstName>
      </fc2:PartyName>
      <fc2:Address SeqNum="26">
        <fc2:RawCityText>Nowhere</fc2:RawCityText>
        <fc2:RawCountryCodeText>US</fc2:RawCountryCodeText>
        <fc2:RawStateCodeText>NV</fc2:RawStateCodeText>
        <fc2:RawStreetAddress1Text>1 Imaginary Street</fc2:RawStreetAddress1Text>
        <fc2:RawZIPCode>00000</fc2:RawZIPCode>
      </fc2:Address>
      <fc2:PartyIdentification SeqNum="27">
        <fc2:PartyIdentificationNumberText>000000901</fc2:PartyIdentificationNumberText>
        <fc2:PartyIdentificationTypeCode>1</fc2:PartyIdentificationTypeCode>
      </fc2:PartyIdentification>
      <fc2:PartyIdentification SeqNum="28">
        <fc2:OtherIssuerCountryText>US</fc2:OtherIssuerCountryText>
        <fc2:OtherIssuerStateText>NV</fc2:OtherIssuerStateText>
        <fc2:PartyIdentificationNumberText>FAKE000001</fc2:PartyIdentificationNumberText>
        <fc2:PartyIdentificationTypeCode>5</fc2:PartyIdentificationTypeCode>
      </fc2:PartyIdentification>
      <fc2:PartyOccupationBusiness SeqNum="29">
        <fc2:OccupationBusinessText>Simulated patron</fc2:OccupationBusinessText>
      </fc2:PartyOccupationBusiness>
    </fc2:Party>
    <fc2:CurrencyTransactionActivity SeqNum="30">
      <fc2:AggregateTransactionIndicator />
      <fc2:ArmoredCarServiceIndicator />
      <fc2:ATMIndicator />
      <fc2:MailDepositShipmentIndicator />
      <fc2:NightDepositIndicator />
      <fc2:SharedBranchingIndicator />
      <fc2:TotalCashInReceiveAmountText>12000</fc2:TotalCashInReceiveAmountText>
      <fc2:TotalCashOutAmountText />
      <fc2:TransactionDateText>20260105</fc2:TransactionDateText>
      <fc2:CurrencyTransactionActivityDetail SeqNum="31">
        <fc2:CurrencyTransactionActivityDetailTypeCode>18</fc2:CurrencyTransactionActivityDetailTypeCode>
        <fc2:DetailTransactionAmountText>12000</fc2:DetailTransactionAmountText>
        <fc2:OtherCurrencyTransactionActivityDetailText />
        <fc2:OtherForeignCurrencyCountryText />
      </fc2:CurrencyTransactionActivityDetail>
    </fc2:CurrencyTransactionActivity>
  </fc2:Activity>
</fc2:EFilingBatchXML>
