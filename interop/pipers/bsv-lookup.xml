<?xml version="1.0" encoding="UTF-8"?>
<!-- Fast lookup in the file dictionary.bsv of the working directory. -->
<lookupSpecification>
  <dictionaries>
    <dictionary>
      <name>terms</name>
      <implementationName>org.apache.ctakes.dictionary.lookup2.dictionary.BsvRareWordDictionary</implementationName>
      <properties>
        <property key="bsvPath" value="dictionary.bsv"/>
      </properties>
    </dictionary>
  </dictionaries>
  <conceptFactories>
    <conceptFactory>
      <name>concepts</name>
      <implementationName>org.apache.ctakes.dictionary.lookup2.concept.BsvConceptFactory</implementationName>
      <properties>
        <property key="bsvPath" value="dictionary.bsv"/>
      </properties>
    </conceptFactory>
  </conceptFactories>
  <dictionaryConceptPairs>
    <dictionaryConceptPair>
      <name>pair</name>
      <dictionaryName>terms</dictionaryName>
      <conceptFactoryName>concepts</conceptFactoryName>
    </dictionaryConceptPair>
  </dictionaryConceptPairs>
  <rareWordConsumer>
    <name>consumer</name>
    <implementationName>org.apache.ctakes.dictionary.lookup2.consumer.DefaultTermConsumer</implementationName>
    <properties>
      <property key="codingScheme" value="BSV"/>
    </properties>
  </rareWordConsumer>
</lookupSpecification>
