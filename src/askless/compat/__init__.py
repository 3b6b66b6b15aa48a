"""All that is needed only to open the projects and models of earlier formats."""
