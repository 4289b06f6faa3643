<?xml version="1.0" encoding="UTF-8"?>
<typeSystemDescription xmlns="http://uima.apache.org/resourceSpecifier">
  <name>CLAMP</name>
  <description>CLAMP's own types, with the features that cas-annotators reads or writes. Its tokens and sentences are in ctakes.xml.</description>
  <types>
    <typeDescription>
      <name>edu.uth.clamp.nlp.typesystem.ClampNameEntityUIMA</name>
      <description>An entity or a modifier. The attribute is a JSON object.</description>
      <supertypeName>uima.tcas.Annotation</supertypeName>
      <features>
        <featureDescription><name>semanticTag</name><rangeTypeName>uima.cas.String</rangeTypeName></featureDescription>
        <featureDescription><name>assertion</name><rangeTypeName>uima.cas.String</rangeTypeName></featureDescription>
        <featureDescription><name>cui</name><rangeTypeName>uima.cas.String</rangeTypeName></featureDescription>
        <featureDescription><name>attribute</name><rangeTypeName>uima.cas.String</rangeTypeName></featureDescription>
      </features>
    </typeDescription>
    <typeDescription>
      <name>edu.uth.clamp.nlp.typesystem.ClampRelationUIMA</name>
      <description>A directed link between two entities.</description>
      <supertypeName>uima.cas.TOP</supertypeName>
      <features>
        <featureDescription>
          <name>entFrom</name><rangeTypeName>edu.uth.clamp.nlp.typesystem.ClampNameEntityUIMA</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>entTo</name><rangeTypeName>edu.uth.clamp.nlp.typesystem.ClampNameEntityUIMA</rangeTypeName>
        </featureDescription>
        <featureDescription><name>semanticTag</name><rangeTypeName>uima.cas.String</rangeTypeName></featureDescription>
        <featureDescription><name>attribute</name><rangeTypeName>uima.cas.String</rangeTypeName></featureDescription>
      </features>
    </typeDescription>
  </types>
</typeSystemDescription>
