<?xml version="1.0" encoding="UTF-8"?>
<typeSystemDescription xmlns="http://uima.apache.org/resourceSpecifier">
  <name>cTAKES</name>
  <description>The stock cTAKES types and features that cas-annotators reads or writes.</description>
  <types>
    <typeDescription>
      <name>org.apache.ctakes.typesystem.type.util.Pair</name>
      <description>A key and its value. We keep the text and provenance of a reading in these.</description>
      <supertypeName>uima.cas.TOP</supertypeName>
      <features>
        <featureDescription><name>attribute</name><rangeTypeName>uima.cas.String</rangeTypeName></featureDescription>
        <featureDescription><name>value</name><rangeTypeName>uima.cas.String</rangeTypeName></featureDescription>
      </features>
    </typeDescription>
    <typeDescription>
      <name>org.apache.ctakes.typesystem.type.refsem.OntologyConcept</name>
      <description>A code in some terminology. YTEX writes these.</description>
      <supertypeName>uima.cas.TOP</supertypeName>
      <features>
        <featureDescription><name>codingScheme</name><rangeTypeName>uima.cas.String</rangeTypeName></featureDescription>
        <featureDescription><name>code</name><rangeTypeName>uima.cas.String</rangeTypeName></featureDescription>
      </features>
    </typeDescription>
    <typeDescription>
      <name>org.apache.ctakes.typesystem.type.refsem.UmlsConcept</name>
      <description>A concept, repeated for each semantic type and code.</description>
      <supertypeName>org.apache.ctakes.typesystem.type.refsem.OntologyConcept</supertypeName>
      <features>
        <featureDescription><name>cui</name><rangeTypeName>uima.cas.String</rangeTypeName></featureDescription>
        <featureDescription><name>tui</name><rangeTypeName>uima.cas.String</rangeTypeName></featureDescription>
        <featureDescription><name>preferredText</name><rangeTypeName>uima.cas.String</rangeTypeName></featureDescription>
      </features>
    </typeDescription>
    <typeDescription>
      <name>org.apache.ctakes.typesystem.type.textspan.Segment</name>
      <description>A section. Stock lookup needs one over the Readings view.</description>
      <supertypeName>uima.tcas.Annotation</supertypeName>
      <features>
        <featureDescription><name>id</name><rangeTypeName>uima.cas.String</rangeTypeName></featureDescription>
      </features>
    </typeDescription>
    <typeDescription>
      <name>org.apache.ctakes.typesystem.type.textspan.Sentence</name>
      <description>In the Readings view, one reading.</description>
      <supertypeName>uima.tcas.Annotation</supertypeName>
      <features>
        <featureDescription><name>sentenceNumber</name><rangeTypeName>uima.cas.Integer</rangeTypeName></featureDescription>
      </features>
    </typeDescription>
    <typeDescription>
      <name>org.apache.ctakes.typesystem.type.syntax.BaseToken</name>
      <description>Any token. CLAMP uses no subtype.</description>
      <supertypeName>uima.tcas.Annotation</supertypeName>
      <features>
        <featureDescription><name>tokenNumber</name><rangeTypeName>uima.cas.Integer</rangeTypeName></featureDescription>
      </features>
    </typeDescription>
    <typeDescription>
      <name>org.apache.ctakes.typesystem.type.syntax.WordToken</name>
      <description>A word.</description>
      <supertypeName>org.apache.ctakes.typesystem.type.syntax.BaseToken</supertypeName>
    </typeDescription>
    <typeDescription>
      <name>org.apache.ctakes.typesystem.type.syntax.NumToken</name>
      <description>A number.</description>
      <supertypeName>org.apache.ctakes.typesystem.type.syntax.BaseToken</supertypeName>
    </typeDescription>
    <typeDescription>
      <name>org.apache.ctakes.typesystem.type.syntax.PunctuationToken</name>
      <description>A punctuation mark.</description>
      <supertypeName>org.apache.ctakes.typesystem.type.syntax.BaseToken</supertypeName>
    </typeDescription>
    <typeDescription>
      <name>org.apache.ctakes.typesystem.type.syntax.SymbolToken</name>
      <description>A symbol.</description>
      <supertypeName>org.apache.ctakes.typesystem.type.syntax.BaseToken</supertypeName>
    </typeDescription>
    <typeDescription>
      <name>org.apache.ctakes.typesystem.type.syntax.ContractionToken</name>
      <description>The second part of a contraction.</description>
      <supertypeName>org.apache.ctakes.typesystem.type.syntax.BaseToken</supertypeName>
    </typeDescription>
    <typeDescription>
      <name>org.apache.ctakes.typesystem.type.syntax.NewlineToken</name>
      <description>A line break.</description>
      <supertypeName>org.apache.ctakes.typesystem.type.syntax.BaseToken</supertypeName>
    </typeDescription>
    <typeDescription>
      <name>org.apache.ctakes.typesystem.type.syntax.ConllDependencyNode</name>
      <description>A word of a dependency parse. The node with id 0 is the sentence's root.</description>
      <supertypeName>uima.tcas.Annotation</supertypeName>
      <features>
        <featureDescription><name>id</name><rangeTypeName>uima.cas.Integer</rangeTypeName></featureDescription>
        <featureDescription>
          <name>head</name><rangeTypeName>org.apache.ctakes.typesystem.type.syntax.ConllDependencyNode</rangeTypeName>
        </featureDescription>
      </features>
    </typeDescription>
    <typeDescription>
      <name>org.apache.ctakes.typesystem.type.textsem.IdentifiedAnnotation</name>
      <description>A span with a status and concepts.</description>
      <supertypeName>uima.tcas.Annotation</supertypeName>
      <features>
        <featureDescription><name>id</name><rangeTypeName>uima.cas.Integer</rangeTypeName></featureDescription>
        <featureDescription>
          <name>ontologyConceptArr</name><rangeTypeName>uima.cas.FSArray</rangeTypeName>
          <elementType>org.apache.ctakes.typesystem.type.refsem.OntologyConcept</elementType>
        </featureDescription>
        <featureDescription><name>typeID</name><rangeTypeName>uima.cas.Integer</rangeTypeName></featureDescription>
        <featureDescription><name>segmentID</name><rangeTypeName>uima.cas.String</rangeTypeName></featureDescription>
        <featureDescription><name>sentenceID</name><rangeTypeName>uima.cas.String</rangeTypeName></featureDescription>
        <featureDescription><name>discoveryTechnique</name><rangeTypeName>uima.cas.Integer</rangeTypeName></featureDescription>
        <featureDescription><name>confidence</name><rangeTypeName>uima.cas.Float</rangeTypeName></featureDescription>
        <featureDescription><name>polarity</name><rangeTypeName>uima.cas.Integer</rangeTypeName></featureDescription>
        <featureDescription><name>uncertainty</name><rangeTypeName>uima.cas.Integer</rangeTypeName></featureDescription>
        <featureDescription><name>conditional</name><rangeTypeName>uima.cas.Boolean</rangeTypeName></featureDescription>
        <featureDescription><name>generic</name><rangeTypeName>uima.cas.Boolean</rangeTypeName></featureDescription>
        <featureDescription><name>subject</name><rangeTypeName>uima.cas.String</rangeTypeName></featureDescription>
        <featureDescription><name>historyOf</name><rangeTypeName>uima.cas.Integer</rangeTypeName></featureDescription>
        <featureDescription><name>originalText</name><rangeTypeName>uima.cas.FSArray</rangeTypeName></featureDescription>
      </features>
    </typeDescription>
    <typeDescription>
      <name>org.apache.ctakes.typesystem.type.textsem.EventMention</name>
      <description>Something that happens. A mention only when it has a concept.</description>
      <supertypeName>org.apache.ctakes.typesystem.type.textsem.IdentifiedAnnotation</supertypeName>
    </typeDescription>
    <typeDescription>
      <name>org.apache.ctakes.typesystem.type.textsem.EntityMention</name>
      <description>A thing. YTEX writes every mention as one.</description>
      <supertypeName>org.apache.ctakes.typesystem.type.textsem.IdentifiedAnnotation</supertypeName>
    </typeDescription>
    <typeDescription>
      <name>org.apache.ctakes.typesystem.type.textsem.MedicationMention</name>
      <description>A drug; typeID 1.</description>
      <supertypeName>org.apache.ctakes.typesystem.type.textsem.EventMention</supertypeName>
    </typeDescription>
    <typeDescription>
      <name>org.apache.ctakes.typesystem.type.textsem.MedicationEventMention</name>
      <description>A drug, as the drug module writes it.</description>
      <supertypeName>org.apache.ctakes.typesystem.type.textsem.EventMention</supertypeName>
    </typeDescription>
    <typeDescription>
      <name>org.apache.ctakes.typesystem.type.textsem.DiseaseDisorderMention</name>
      <description>A disorder; typeID 2.</description>
      <supertypeName>org.apache.ctakes.typesystem.type.textsem.EventMention</supertypeName>
    </typeDescription>
    <typeDescription>
      <name>org.apache.ctakes.typesystem.type.textsem.SignSymptomMention</name>
      <description>A finding; typeID 3.</description>
      <supertypeName>org.apache.ctakes.typesystem.type.textsem.EventMention</supertypeName>
    </typeDescription>
    <typeDescription>
      <name>org.apache.ctakes.typesystem.type.textsem.ProcedureMention</name>
      <description>A test or a treatment; typeID 5.</description>
      <supertypeName>org.apache.ctakes.typesystem.type.textsem.EventMention</supertypeName>
    </typeDescription>
    <typeDescription>
      <name>org.apache.ctakes.typesystem.type.textsem.AnatomicalSiteMention</name>
      <description>A part of the body; typeID 6.</description>
      <supertypeName>org.apache.ctakes.typesystem.type.textsem.EntityMention</supertypeName>
    </typeDescription>
    <typeDescription>
      <name>org.apache.ctakes.typesystem.type.textsem.LabMention</name>
      <description>A laboratory test; typeID 9.</description>
      <supertypeName>org.apache.ctakes.typesystem.type.textsem.EventMention</supertypeName>
    </typeDescription>
    <typeDescription>
      <name>org.apache.ctakes.typesystem.type.textsem.Markable</name>
      <description>A member of a chain.</description>
      <supertypeName>org.apache.ctakes.typesystem.type.textsem.IdentifiedAnnotation</supertypeName>
    </typeDescription>
    <typeDescription>
      <name>org.apache.ctakes.typesystem.type.relation.Relation</name>
      <description>Any relation.</description>
      <supertypeName>uima.cas.TOP</supertypeName>
      <features>
        <featureDescription><name>category</name><rangeTypeName>uima.cas.String</rangeTypeName></featureDescription>
        <featureDescription><name>discoveryTechnique</name><rangeTypeName>uima.cas.Integer</rangeTypeName></featureDescription>
      </features>
    </typeDescription>
    <typeDescription>
      <name>org.apache.ctakes.typesystem.type.relation.RelationArgument</name>
      <description>One end of a relation.</description>
      <supertypeName>uima.cas.TOP</supertypeName>
      <features>
        <featureDescription><name>argument</name><rangeTypeName>uima.tcas.Annotation</rangeTypeName></featureDescription>
        <featureDescription><name>role</name><rangeTypeName>uima.cas.String</rangeTypeName></featureDescription>
      </features>
    </typeDescription>
    <typeDescription>
      <name>org.apache.ctakes.typesystem.type.relation.BinaryTextRelation</name>
      <description>A relation between two spans. It ties a sentence of the Readings view to its reading.</description>
      <supertypeName>org.apache.ctakes.typesystem.type.relation.Relation</supertypeName>
      <features>
        <featureDescription>
          <name>arg1</name><rangeTypeName>org.apache.ctakes.typesystem.type.relation.RelationArgument</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>arg2</name><rangeTypeName>org.apache.ctakes.typesystem.type.relation.RelationArgument</rangeTypeName>
        </featureDescription>
      </features>
    </typeDescription>
    <typeDescription>
      <name>org.apache.ctakes.typesystem.type.relation.CoreferenceRelation</name>
      <description>A link from an antecedent (arg1) to its anaphor (arg2).</description>
      <supertypeName>org.apache.ctakes.typesystem.type.relation.BinaryTextRelation</supertypeName>
    </typeDescription>
    <typeDescription>
      <name>org.apache.ctakes.typesystem.type.relation.CollectionTextRelation</name>
      <description>A whole chain. cTAKES puts Markables in the list, whatever its declared element type.</description>
      <supertypeName>org.apache.ctakes.typesystem.type.relation.Relation</supertypeName>
      <features>
        <featureDescription>
          <name>members</name><rangeTypeName>uima.cas.FSList</rangeTypeName>
          <elementType>org.apache.ctakes.typesystem.type.relation.RelationArgument</elementType>
        </featureDescription>
      </features>
    </typeDescription>
    <typeDescription>
      <name>org.apache.ctakes.typesystem.type.relation.CollectionTextRelationIdentifiedAnnotationRelation</name>
      <description>Ties each member after the first to its chain.</description>
      <supertypeName>org.apache.ctakes.typesystem.type.relation.Relation</supertypeName>
      <features>
        <featureDescription>
          <name>cluster</name><rangeTypeName>org.apache.ctakes.typesystem.type.relation.CollectionTextRelation</rangeTypeName>
        </featureDescription>
        <featureDescription>
          <name>mention</name><rangeTypeName>org.apache.ctakes.typesystem.type.textsem.IdentifiedAnnotation</rangeTypeName>
        </featureDescription>
      </features>
    </typeDescription>
    <typeDescription>
      <name>org.apache.ctakes.typesystem.type.structured.DocumentID</name>
      <description>The name of a note that was given as plain text.</description>
      <supertypeName>uima.cas.TOP</supertypeName>
      <features>
        <featureDescription><name>documentID</name><rangeTypeName>uima.cas.String</rangeTypeName></featureDescription>
      </features>
    </typeDescription>
  </types>
</typeSystemDescription>
