<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
	<xsl:template match="/records">
		<table>
			<xsl:for-each select="record[price &gt; 100]">
				<xsl:sort select="name"/>
				<tr id="{@id}">
					<td><xsl:value-of select="translate(name, ' ', '_')"/></td>
					<td><xsl:value-of select="count(tag)"/></td>
				</tr>
			</xsl:for-each>
		</table>
	</xsl:template>
</xsl:stylesheet>
