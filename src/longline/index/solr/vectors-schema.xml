<?xml version="1.0" encoding="UTF-8"?>
<!-- One document for each chunk. vectors.py fills in the number of dimensions. -->
<schema name="longline-vectors" version="1.7">
  <uniqueKey>id</uniqueKey>
  <field name="id" type="label" required="true" stored="true"/>
  <field name="page" type="label"/>
  <field name="vector" type="vector" indexed="true" stored="false"/>
  <field name="_version_" type="version"/>

  <fieldType name="label" class="solr.StrField" stored="false" docValues="true"/>
  <fieldType name="version" class="solr.LongPointField" indexed="false" stored="false" docValues="true"/>
  <fieldType name="vector" class="solr.DenseVectorField" vectorDimension="{dimensions}" vectorEncoding="BYTE"
    similarityFunction="cosine"/>
</schema>
